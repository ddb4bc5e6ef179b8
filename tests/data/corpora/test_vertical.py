"""Tokens with tags and lemmas in any layout give the counts of the same words as word_TAG text."""

import pytest

from dsmopt.data.corpora.tags import tag_set_of
from dsmopt.errors import DsmoptError

SENTENCES = [
    [("The", "DT", "the"), ("otters", "NNS", "otter"), ("ate", "VBD", "eat"), ("small", "JJ", "small"),
     ("crabs", "NNS", "crab"), (".", ".", ".")],
    [("Owls", "NNS", "owl"), ("&", "CC", "&"), ("foxes", "NNS", "fox"), ("often", "RB", "often"),
     ("hunt", "VBP", "hunt"), ("mice", "NNS", "mouse"), (".", ".", ".")],
]  # fmt: skip


def written(token, between="\n", before="", after="\n\n"):
    def sentence(tokens):
        fields = [{"n": n, "w": w, "t": t, "l": lemma, "c": w.lower()} for n, (w, t, lemma) in enumerate(tokens, 1)]
        return before + between.join(token.format(**each) for each in fields) + after

    return "".join(map(sentence, SENTENCES))


def in_xml(text):
    return text.replace("&", "&amp;")


LAYOUTS = {
    "cwb": '<text id="a">\n' + in_xml(written("{w}\t{t}\t{l}", before='<s n="1">\n', after="\n</s>\n")) + "</text>",
    "sketch-engine": "<doc>\n" + written("{w}\t{c}\t{l}-x\t{t}\n<g/>", before="<s>\n<hi>\n", after="\n</hi>\n</s>\n"),
    "treetagger": written("{w}\t{t}\t{l}", after="\n").replace("\tcrab", "\t<unknown>"),
    "lemma-first": written("{w}\t{l}\t{t}"),
    "tag-first": written("{t}\t{w}"),
    "titled": "Tagged in 2020\n" + written("{w}\t{t}\t{l}"),
    "quoted": '"token"\t"pos"\n' + written('"{w}"\t"{t}"'),
    "two-columns": written("{w}\t{t}").replace("\n", "\r\n"),
    "header": "word\tpos\tlemma\n" + written("{w}\t{t}\t{l}"),
    "conll-2003": "-DOCSTART- -X- -X- O\n\n" + written("{w} {t} B-NP O"),
    "aligned": written("{w:12}{t:6}{l}"),
    "conll-2009": written("{n}\t{w}\t{l}\t{l}\t{t}\t{t}\t_\t_\t0\t0\tdep\tdep\t_\t_", before="# sent_id = 1\n"),
    "ids": written("d1\t{n}\t{w}\t{t}\t{l}"),
    "conllu": written("{n}\t{w}\t{l}\t_\t{t}\t_\t0\tdep\t_\t_"),
    "conllu-plus": "# global.columns = FORM XPOS PARSEME:MWE LEMMA\n" + written("{w}\t{t}\t*\t{l}"),
    "joined": written("{w}_{t}_{l}", " ", after="\n"),
    "slashes": written("{w}/{l}/{t}", " ", after="\n"),
    "factored": written("{w}|{l}|{t}|O", " ", after="\n"),
    "bars": written("{w}|{t}", " ", after="\n"),
    "in-a-table": "id,text\n" + written("{w}_{t}", " ", before='7,"', after='"\n'),
    "bnc": "<bncDoc><teiHeader>No text</teiHeader><wtext>"
    + in_xml(written('<w c5="{t}" hw="{l}" pos="SUBST">{w} </w>', "", "<s>", "</s>\n"))
    + "</wtext></bncDoc>",
    "tei": "<TEI><text>\n"
    + in_xml(written('  <w lemma="{l}" pos="{t}">{w}</w>', "\n", "<s>\n", "\n</s>\n"))
    + "</text></TEI>",
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_counts_of_tagged_text(count_text, layout):
    assert count_text(LAYOUTS[layout]).fingerprint == count_text(written("{w}_{t}", " ", after="\n")).fingerprint


@pytest.mark.parametrize(
    "text",
    [written("{w}"), written("{w}", after="\n"), written("{w} O"), written("{n}\t{w}\tB-PER"), written("{w}\t{l}")],
)
def test_tokens_without_tags_give_the_counts_of_plain_text(count_text, text):
    assert count_text(text).fingerprint == count_text(written("{w}", " ", after="\n")).fingerprint


def test_the_files_own_lemmas_are_used(count_text):
    text = "Sea lions\tNNS\tsea lion\nlay\tVBD\tlie|lay\n.\tSENT\t.\n"
    assert [space.vocabulary.words for space in count_text(text).spaces] == [["sea_lion"], ["lie"]]


def test_a_form_may_have_the_separator_in_it(count_text):
    counts = count_text("The_DT_the sea_lions_NNS_sea_lion eat_VBP_eat fish_NN_fish daily_RB_daily", lemmas=False)
    assert counts.spaces[0].vocabulary.words == ["fish", "sea_lions"]


# For each set: the tags of a noun, a verb, an adjective and an adverb, and then others.
TAGS = {
    "Universal": ("en", "NOUN VERB ADJ ADV PROPN ADP DET"),
    "Penn": ("en", "NNS VBD JJR RB NNP RP PRP$ WRB -LRB-"),
    "CLAWS 5": ("en", "NN2-VVZ VVD AJ0 AV0 NP0 AT0 AVP PUN"),
    "CLAWS 7": ("en", "NNT1 VBDZ JJT RR NP1 AT1 II21 APPGE RP"),
    "Brown": ("en", "nn$-tl bedz* jj-hl rb np at pps+bez ql fw-nn"),
    "STTS": ("de", "NN VAFIN ADJA ADV NE ART APPRART PTKVZ $,"),
    "EAGLES or MULTEXT-East": ("es", "NCMS000 VMIP3S0 AQ0MS0 RG NP00000 DA0MS0 SPS00 Fp"),
    "EAGLES or MULTEXT-East ": ("sl", "Ncmsn Vmpr3s Agpmsnn Rgp Npmsn Sl Cc Pp3msn Q Z"),
}


@pytest.mark.parametrize("name", TAGS)
def test_each_tag_set_gives_the_four_spaces(count_text, name):
    language, tags = TAGS[name]
    counts = count_text(" ".join(f"w{at}/{tag}" for at, tag in enumerate(tags.split())), language=language)
    assert [space.vocabulary.words for space in counts.spaces] == [["w0"], ["w1"], ["w2"], ["w3"]]
    assert tag_set_of(dict.fromkeys(tags.upper().split(), 1), language).name == name.strip()


@pytest.mark.parametrize(
    "tags",
    [
        "DET:ART NOM VER:pres ADJ PRP ADV",  # TreeTagger's French
        "NNFS1-----A---- VB-S---3P-AA--- AAFS1----1A---- Db------------- RR--6---------- J^-------------",  # Prague
        "RD S V A E B",  # ISST
        "subst:sg:nom:f fin:sg:ter adj:sg:nom prep:loc qub subst:pl:acc:m2",  # NKJP
    ],
)
@pytest.mark.parametrize("token", ["{}_{} ", "{}\t{}\n"])
def test_an_unknown_tag_set_is_refused_with_the_way_round(count_text, tags, token):
    words = ["un", "chat", "mange", "noir", "avec", "lui"]
    text = "".join(map(token.format, words, tags.split()))
    with pytest.raises(DsmoptError, match=r"no tag set that dsmopt knows.*--no-pos"):
        count_text(text, language="fr")
    assert sorted(count_text(text, language="fr", pos=False, lemmas=False).words) == sorted(words)
