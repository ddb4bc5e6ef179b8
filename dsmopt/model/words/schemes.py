"""What each family of weighting schemes does. A clause goes on from "It weighs each context"."""

_ABOVE_CHANCE = "by how much more often it occurs with the word than by chance"
_ODDS = "by a cautious estimate of how much the word raises its odds"

# Families that share a clause are listed together.
SCHEME_CLAUSES = {
    "Freq JointProb": "by how often it occurs with the word",
    "LogFreq": "by the logarithm of how often it occurs with the word",
    "Identity": "alike, however often it occurs with the word",
    "CondProb": "by its count with the word, as a share of all the counts of one of the two",
    "Pmi": f"{_ABOVE_CHANCE} (PMI)",
    "PmiAl": f"{_ABOVE_CHANCE} (PMI, damped for rare contexts)",
    "NPmiAl": f"{_ABOVE_CHANCE} (a scaled PMI, damped for rare contexts)",
    "PmiWls PmiDisc PmiCurran": f"{_ABOVE_CHANCE} (PMI on adjusted counts)",
    "Unis": _ODDS,
    "PmiAlUnis": f"{_ODDS}, corrected for rare contexts",
    "PmiAlUnisAm": "by the mean of PMI and of a cautious estimate of how much the word raises its odds",
    "PmiAlWithoutLog ModPmiLikeWithoutLog": "by the ratio of its count with the word to what chance would give",
    "WPmi": "by PMI, reshaped or multiplied by a measure of frequency",
    "PmiPow LPmi Md LfbMd LfbMdMod SalienceMod": "by a relative of PMI that favours frequent pairings",
    "PmiX PmiXRapp": "by PMI times a second measure of association",
    "MinPmiTTest": "by the smaller of PMI and a t-test of its count against chance",
    "SimplPmi APmiMod Cca Ochiai DriverKroeber GMean Fager": (
        "by its count with the word, relative to how frequent both are"
    ),
    "TfIdf TfIcf Qlflnw Plffi Gref Atc": (
        "by its count with the word, mostly discounted if it occurs with many words (as in TF-IDF)"
    ),
    "Okapi Ltu": "by a search engine's form of TF-IDF, which also allows for how many contexts the word has",
    "Lin": "mainly by how rare it is, so that a context of few words counts most",
    "Rapp": "by how evenly it is spread over the words (its entropy), in most variants times its count",
    "TTest ZTest": "by how far its count with the word exceeds chance, in standard errors",
    "ChiSquare ChiSquareWYCC": "by the chi-square test of its count with the word against chance",
    "SimpleLl Allr LogLhr SqLogLhr J": "by a log-likelihood test of its count with the word against chance",
    "BinLh PoissonLh": "by how likely its count with the word would be by chance",
    "PoissonStirlingLh PoissonSig": "by how surprising its count with the word would be by chance",
    "Dice Jaccard Me Kulczynski TCombCost": "by how many of its own and the word's occurrences are joint ones",
    "MinSens": "by the share of joint occurrences in the more frequent of it and the word",
    "Simpson Confidence Laplace": "by the share of joint occurrences in the rarer of it and the word",
    "SokalMichiner RogersTanimoto Hamann SokalSneath": "by how often it and the word are present or absent together",
    "Kappa CohenKappa ScottPi KrippendorffAlpha": "by how much more than by chance its presence agrees with the word's",
    "Pears Phi": "by the correlation between its presence and the word's",
    "OddsRatio YulleW YulleQ": "by how much the word raises its odds",
    "RelRisk": "by how many times likelier the word is with it than without",
    "Liddell PiaterskyShapiro AddedValue Certainty Gini": "by how much likelier it and the word make each other",
    "Ncd NgdMod ANgdMod": "by a closeness modelled on how much information it adds to the word",
}
