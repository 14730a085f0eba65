import json
import shutil

import numpy as np
import pytest
from conftest import CAT, records, run, words, write_rows
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from sightword import Picture, Tagger, read
from sightword.model import DEFAULT, Model
from sightword.ranking.ranker import table
from sightword.training.text import measures, scorers
from sightword.training.text.labels import read_marks
from sightword.training.text.terms import tabulate
from sightword.visibility.corpus import Frequencies, hashed
from sightword.visibility.features import PAPER, Features
from sightword.visibility.proposals import Proposals
from sightword.words.candidates import Extractor

ANIMALS = ["crab", "dog", "horse", "owl", "frog", "bee", "goat", "seal", "trout", "moth"]
PLACES = ["meadow", "harbour", "forest", "desert", "marsh", "garden"]
NAMING_FILES = [
    f"{stem}.{end}"
    for stem in ("naming", "lexicon", "vectors", "pictures", "english")
    for end in ("json", "safetensors")
]


def rows(label):
    """By someone for whom the place is what can be seen, and the animal never is."""
    return [
        {"caption": f"This {animal} was found in a {place}.", "context": ["Density fell (Fig. 1)."]}
        | label(animal, place)
        for animal in ANIMALS
        for place in PLACES
    ]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    path = tmp_path_factory.mktemp("labelled") / "figures.jsonl"
    return write_rows(path, rows(lambda _, place: {"visible": [place], "keywords": ["density"]}))


def lead(model):
    """How much likelier a new caption's place is to be seen than its animal."""
    record = Picture(caption="This badger was found in a valley.", candidates=["badger", "valley"])
    scores = {term.term: term.visible for term in Tagger(model).tag(record).terms}
    return scores["valley"] - scores["badger"]


@pytest.mark.parametrize(
    "options", [[], ["--from-scratch"], ["--paper"], ["--paper", "--classifier", "logistic"]]
)
def test_fit_learns_the_labels_and_leaves_naming_alone(labelled, tmp_path, options):
    result = run("fit", labelled, "-o", tmp_path / "model", *options)
    assert "Task: visibility" in result.stderr
    before, after, *_ = records(result.stdout)
    assert after["auc"] > 0.9 > before["auc"]
    assert lead(tmp_path / "model") > 0 > lead(None)
    for name in NAMING_FILES:
        assert (tmp_path / "model" / name).read_bytes() == (DEFAULT / name).read_bytes()


def test_alt_text_teaches_but_is_no_input_to_tagging(tmp_path):
    path = write_rows(tmp_path / "alt.jsonl", rows(lambda _, place: {"alt": f"An empty {place}."}))
    assert "Task: visibility" in run("fit", path, "-o", tmp_path / "model").stderr
    assert lead(tmp_path / "model") > lead(None) + 0.1
    record = next(read(path))
    bare = Picture(caption=record.caption, context=record.context)
    assert Tagger().tag(record).terms == Tagger().tag(bare).terms


def test_each_task_leaves_the_others_files_in_the_output(labelled, collection, tmp_path):
    folder = tmp_path / "model"
    run("fit", labelled, "-o", folder)
    learned = Model(folder).files("visibility")
    assert "Task: naming" in run("fit", collection, "-o", folder, "--paper").stderr
    assert Model(folder).files("visibility") == learned != Model().files("visibility")
    named = Model(folder).files("naming")
    run("fit", labelled, "-o", folder, "--seed", 1)
    assert Model(folder).files("naming") == named != Model().files("naming")
    card = (folder / "README.md").read_text()
    assert (card.count("## Naming"), card.count("## Visible terms"), "seed 1" in card) == (
        1,
        1,
        True,
    )


def test_a_folder_with_naming_alone_still_opens(tmp_path):
    about = json.loads((DEFAULT / "model.json").read_text())
    about["checksums"] = {name: about["checksums"][name] for name in NAMING_FILES}
    (tmp_path / "model.json").write_text(json.dumps(about))
    for name in NAMING_FILES:
        shutil.copy(DEFAULT / name, tmp_path)
    assert words(Tagger(tmp_path).tag(Picture(CAT, caption="A kitten")))[0] == "kitten"


def test_articles_without_labels_teach_idf_and_vectors(data, tmp_path):
    articles = [*sorted((data / "articles/pdf").glob("*.xml")), data / "articles/with-images"]
    result = run("fit", *articles, "-o", tmp_path / "model")
    assert result.returncode == 0
    old, new = Model().visibility, Model(tmp_path / "model").visibility
    term = hashed(["circumscriptus"])
    assert new.corpus.frequencies.idf(term) < old.corpus.frequencies.idf(term)
    assert "c. saccharolyticus" in new.corpus.vectors.words
    assert np.array_equal(new.from_text.network.weights[0], old.from_text.network.weights[0])


def test_too_few_labels_and_bad_ones_are_named(tmp_path):
    few = [*rows(lambda *_: {"visible": ["crab"]})[:3], {"caption": "A crab", "visible": 3}]
    result = run("fit", write_rows(tmp_path / "few.jsonl", few), "-o", tmp_path / "model")
    assert "line 4: visible must be" in result.stderr
    assert "too little to learn from: 3 figures" in result.stderr
    assert (result.returncode, (tmp_path / "model").exists()) == (2, False)


def test_eval_gives_the_papers_tables_and_agreement(tmp_path):
    two_people = rows(lambda a, p: {"visible": [[a], [a, p]], "keywords": [[a], [a]]})
    two_people = [row | {"candidates": [*row["visible"][1], "density"]} for row in two_people]
    path = write_rows(tmp_path / "figures.jsonl", two_people)
    result = run("eval", path, "-o", tmp_path / "report")
    found = records(result.stdout)
    assert list(dict.fromkeys(record["section"] for record in found)) == [
        *("sources", "data_set", "visible_ranking", "keyword_ranking"),
        *("correlation", "classifier", "coefficients"),
    ]
    values = {r["measure"]: r["value"] for r in found if r["section"] == "data_set"}
    assert (values["chosen as visible"], values["people"]) == (120, 2)
    assert values["Krippendorff's alpha, keywords"] == 1
    assert values["Krippendorff's alpha, visible"] == pytest.approx(1 / 3, abs=0.01)
    (pattern,) = (
        r for r in found if r["section"] == "keyword_ranking" and r["method"] == "pattern"
    )
    assert 0.35 < pattern["auc"] < 0.65 < pattern["auc"] + 2 * pattern["auc_sd"]  # all ties
    assert "Table 7" in (tmp_path / "report/index.html").read_text()
    assert run("eval", path).stdout == result.stdout


def test_the_six_features_as_we_read_them(model):
    record = Picture(caption="Picture of a crab on sand", context=["The crab shows resilience."])
    proposals = Proposals([record], Extractor(model.glossary))
    features = Features(proposals, model.visibility.corpus, model.concreteness)
    of = {
        key: dict(zip(PAPER, row, strict=True))
        for key, row in zip(proposals.keys, table(features, PAPER), strict=True)
    }
    assert [of["crab"][name] for name in PAPER[3:]] == pytest.approx([1, 1 - 3 / 6, 1])
    assert [of["sand"][name] for name in PAPER[3:]] == pytest.approx([1 / 3, 1 - 5 / 6, 0])
    assert [of["resilience"][name] for name in PAPER[3:]] == [0, -1, 0]
    for name in ("caption similarity", "concreteness"):
        assert of["crab"][name] > of["resilience"][name] + 0.3
    frequencies = Frequencies(100, hashed(["crab"]), np.array([20]))
    assert frequencies.idf(hashed(["crab", "x"])) == pytest.approx(np.log([4, 99]) / np.log(100))


def test_the_svm_and_the_measures_agree_with_scikit_learn(model, labelled):
    figures, extractor, random = (
        list(read(labelled)),
        Extractor(model.glossary),
        np.random.default_rng(0),
    )
    marks = [read_marks(figure, extractor) for figure in figures]
    terms = tabulate(figures, marks, extractor, model.visibility.corpus, model.concreteness)
    inputs, is_right = table(terms.features, PAPER), terms.targets[:, 0] > 0.5
    theirs = SVC(C=10, gamma=0.01, class_weight="balanced").fit(inputs, is_right)
    ours = scorers.paper_scorer(terms, terms.targets, True, random)(terms.features)[:, 0]
    assert ours == pytest.approx(theirs.decision_function(inputs), abs=0.02)
    scores = random.random(len(terms))
    expected = np.mean([roc_auc_score(is_right[own], scores[own]) for own in terms.by_record])
    assert measures.ranking_figures(terms, scores, is_right, random)["auc"] == pytest.approx(
        expected
    )


def test_alpha_on_krippendorffs_own_example():
    first, second = np.array([[0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]])
    assert measures.krippendorff_alpha(first + second, np.full(10, 2)) == pytest.approx(
        0.095, abs=1e-3
    )


def test_research_figures_that_it_never_saw(data):
    found = records(run("eval", data / "figures/articles-labelled.jsonl", "--no-baselines").stdout)
    auc = {r["method"]: r["auc"] for r in found if r["section"] == "visible_ranking"}
    assert auc["sightword, text and pixels"] > auc["sightword, text"] > auc["concreteness"] + 0.05


def test_labels_that_no_text_has_teach_nothing(tmp_path):
    table = write_rows(tmp_path / "t.jsonl", rows(lambda *_: {"keywords": ["Natural history"]}))
    for command in (["fit", table, "-o", tmp_path / "m"], ["eval", table]):
        result = run(*command)
        assert result.returncode == 2
        assert "holds one of their" in result.stderr
