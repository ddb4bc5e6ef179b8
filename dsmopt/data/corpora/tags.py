"""The tag sets that we know, and which tags of each mark the four parts of speech."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dsmopt.errors import DsmoptError, listed

PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
_LEAST_SHARE_KNOWN = 0.9
_PUNCTUATION = r"[^A-Z]*|-?[LR][RSC]B-?|PUNCT?|SENT"


@dataclass(frozen=True)
class TagSet:
    """Upper-case tags between spaces, each a regular expression. Proper nouns are among the `other` ones."""

    name: str
    noun: str
    verb: str
    adjective: str
    adverb: str
    other: str
    ending: str = ""  # what may follow any tag
    language: str | None = None

    def part_of_speech(self, tag: str) -> str | None:
        """Empty for a tag whose words are contexts only; None for one that is not of this set."""
        match = self._pattern.fullmatch(tag)
        if match is None:
            return None
        return next((name for name in PARTS_OF_SPEECH if match[name]), "")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        groups = [f"(?P<{name}>{'|'.join(getattr(self, name).split())})" for name in (*PARTS_OF_SPEECH, "other")]
        return re.compile(f"(?:{'|'.join(groups)})(?:{self.ending})?")


UNIVERSAL = TagSet(
    "Universal",
    noun="NOUN",
    verb="VERB AUX",
    adjective="ADJ",
    adverb="ADV",
    other="ADP [CS]?CONJ DET INTJ NUM PART PRT PRON PROPN SYM X SPACE",
)
TAG_SETS = (
    UNIVERSAL,
    TagSet(
        "Penn",
        noun="NNS?",
        verb="V[BHVD][DGNPZ]? MD",  # TreeTagger tells `be`, `have` and `do` from other verbs
        adjective="JJ[RS]?",
        adverb="RB[RS]?",
        other=r"NN?PS? CC CD DT EX FW IN(/THAT)? LS PDT POS PR?P[$Z]? RP SYM TO UH WDT WP[$Z]? WRB "
        "HYPH NFP ADD AFX GW XX _?SP NN?P?S?Z",
        language="en",
    ),
    TagSet(
        "CLAWS 5",
        noun="NN[012]",
        verb="V[BDHV][BDGINZ] VM0",
        adjective="AJ[0CS]",
        adverb="AV0",
        other="AT0 AV[PQ] CJ[CST] CRD DPS DT[0Q] EX0 ITJ NP0 ORD PN[IPQX] POS PR[FP] PU[LNQR] TO0 UNC XX0 ZZ0",
        ending="-[A-Z]{2}[A-Z0-2]",  # the less likely of two tags
        language="en",
    ),
    TagSet(
        "CLAWS 7",
        noun="NN[12]? NN[LOTU][12]? ND1",
        verb="V[BDHV][0DGINZ] VB(DR|DZ|M|R) VV[GN]K VMK?",
        adjective="JJ[RT]? JK",
        adverb="RR[RT]? RG[RT]? R[ALT] REX",
        other="APPGE AT1? BCL CCB? CS[ANTW]? DA[12RT]? DB2? DD[12]? DDQ(GE|V)? EX F[OUW] GE I[FIOW] MC([12]|GE|MC)? "
        "M[DF] NN[AB] NP[12]? NP[DM][12] PN1? PNQ[OSV] PNX1 PPGE PPH1 PP[HI][OS][12] PPX[12] PPY R[GR]QV? RPK? TO UH "
        "XX ZZ[12] Y[A-Z]*",
        ending=r"(\d\d)?[@%]?",  # a word's place in a phrase such as `in terms of`, and marks of rarity
        language="en",
    ),
    TagSet(
        "Brown",
        noun=r"NNS?\$? NRS?\$?",
        verb="VB[DGNZ]? BE(DZ?|[GMNRZ])? DO[DZ]? HV[DGNZ]? MD",
        adjective="JJ[RST]?",
        adverb="RB[RT]? RN",
        other=r"AB[LNX] AP\$? AT CC CD\$? CS DT([ISX]|\$)? EX FW IN NIL NPS?\$? OD PN\$? PP(\$\$?|LS?|O|SS?) QLP? "
        r"RP TO UH WDT WP[$OS] WQL WRB",
        ending=r"(?:\*|\+[A-Z$*]+|-(?:TL|HL|NC)|(?<=FW)-[A-Z$*]+)*",  # negated, contracted, in a title, foreign
        language="en",
    ),
    TagSet(
        "STTS",
        noun="NN",
        verb="V[VAM](FIN|IMP|INF|IZU|PP)",
        adjective="ADJ[AD]",
        adverb="ADV",
        other="APPR(ART)? APPO APZR ART CARD FM ITJ KOU[IS] KON KOKOM NN?E PD(S|AT) PI(S|D?AT) PPER PPOS(S|AT) "
        "PREL(S|AT) PRF PW(S|AT|AV) P(RO)?AV PTK(ZU|NEG|VZ|ANT|A) TRUNC XY",
        language="de",
    ),
    TagSet(
        "EAGLES or MULTEXT-East",  # a letter for the part of speech, one for its type, and then the inflection
        noun="N[CN]",
        verb="V[ABCMOS]",
        adjective="A[0FGOPQS-] A$",
        adverb="R[GNPRXVMOQSDILWZC-] R$",
        other="NP D[ADEGIPSTNWZ] P[0DEGHILMNPQRSTWXYZ-] T[DFIS] S[ADGILNPT] C[CRS] M[CDFILMORS-] [QIYX]$ "
        "Q[FGNOQSZ] Y[NR] X[FO] F[A-Z]{0,2}$ Z[DMPU]?$ W$ [CMP]$",
        ending="[A-Z0-9-]*",
    ),
)


@lru_cache(1 << 14)
def is_known(tag: str) -> bool:
    """Whether an upper-case tag is of any set."""
    return any(tag_set.part_of_speech(tag) is not None for tag_set in TAG_SETS)


def tag_set_of(frequencies: Mapping[str, int], language: str | None) -> TagSet:
    """The set that has most of these tags, by their frequencies. Universal tags may stand among those of any."""
    tags = {tag: frequency for tag, frequency in frequencies.items() if not re.fullmatch(_PUNCTUATION, tag)}

    def unknown(tag_set: TagSet) -> list[str]:
        return [tag for tag in tags if tag_set.part_of_speech(tag) is None and UNIVERSAL.part_of_speech(tag) is None]

    def misfit(tag_set: TagSet) -> tuple[int, bool]:
        return sum(tags[tag] for tag in unknown(tag_set)), tag_set.language not in (None, language)

    best = min(TAG_SETS, key=misfit)
    if misfit(best)[0] > (1 - _LEAST_SHARE_KNOWN) * sum(tags.values()):
        examples = listed(sorted(unknown(best), key=lambda tag: -tags[tag]), 8)
        raise DsmoptError(
            f"The tags {examples} are of no tag set that dsmopt knows ({', '.join(each.name for each in TAG_SETS)}). "
            "To count without parts of speech, pass --no-pos, or set pos = false."
        )
    return best


def parts_of_speech(frequencies: Mapping[str, int], language: str | None) -> dict[str, str]:
    """The space of each tag of a corpus; empty if its words are contexts only."""
    tag_set = tag_set_of(frequencies, language)
    return {tag: tag_set.part_of_speech(tag) or UNIVERSAL.part_of_speech(tag) or "" for tag in frequencies}
