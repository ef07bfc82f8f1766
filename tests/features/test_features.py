import re

import numpy as np
import pytest
from nltk.stem import PorterStemmer
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from webssl import Page, PageClassifier, PageVectorizer, ParsedPage, WebsslError, parse_pages
from webssl.features.topics import find_topics


def terms_of(text, features="full", view="text"):
    vectorizer = PageVectorizer(features).fit([ParsedPage("a", text=text), ParsedPage("b")], [0, 1])
    return {name.partition(":")[2] for name in vectorizer.get_feature_names_out()[vectorizer.views_[view]]}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("CS101: Intro, 2nd", "cs ### intro # nd"),
        ("Cafe\u0301 CAFÉ Straße don’t co\u00adoperate ＡＢ１", "café strasse don t cooperate ab #"),
        ("Курсы—и «Книги»", "курсы и книги"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("机器学习。书 Python入門", "机器 器学 学习 书 python 入門"),
        ("ภาษา", "ภา าษ ษา"),
        ("half \ud83d emoji", "half emoji"),
    ],
)
def test_words_in_any_script(text, terms):
    assert terms_of(text) == set(terms.split())


def test_only_english_looking_words_are_stemmed():
    assert terms_of("Courses running cafés курсы 101", "paper", "page_stems") == {"cours", "run", "cafés", "курсы"}


def plain_words(text):
    return re.findall("[a-z]+|#+", re.sub("[0-9]", "#", text.lower()))


def test_the_text_view_is_scikit_learns_presence_times_root_idf(sample):
    pages = parse_pages(sample.pages)
    vectorizer = PageVectorizer().fit(pages[:200])
    counter = CountVectorizer(analyzer=plain_words, min_df=3, binary=True)
    idf = TfidfTransformer().fit(counter.fit_transform(page.text for page in pages[:200])).idf_
    expected = counter.transform(page.text for page in pages[200:]).toarray() * np.sqrt(idf)
    ours = vectorizer.transform(pages[200:])[:, vectorizer.views_["text"]].toarray()
    assert ours == pytest.approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=1e-6)


def test_the_papers_stems_are_those_that_chi_square_ranks_highest(sample, few_labels):
    pages, stem = parse_pages(sample.pages), PorterStemmer().stem
    vectorizer = PageVectorizer("paper").fit(pages, [few_labels.get(page.url, -1) for page in pages])
    assert [len(columns) for columns in vectorizer.views_.values()] == [66, 5]
    labelled = [page for page in pages if page.url in few_labels]
    counter = CountVectorizer(analyzer=lambda text: map(stem, re.findall("[a-z]+", text.lower())), binary=True)
    X = counter.fit_transform(f"{page.title} {page.text}" for page in labelled)
    scores = chi2(X, [few_labels[page.url] for page in labelled])[0]
    ours = [counter.vocabulary_[name.partition(":")[2]] for name in vectorizer.get_feature_names_out()[:66]]
    assert scores[ours] == pytest.approx(np.sort(scores)[::-1][:66])


def test_topics_keep_nearly_as_much_as_the_exact_svd(sample):
    X = PageVectorizer().fit_transform(sample.pages)
    topics, exact = find_topics(X, 20, seed=0), np.linalg.svd(X.toarray(), compute_uv=False)
    assert topics.T @ topics == pytest.approx(np.eye(20), abs=1e-4)
    assert ((X @ topics) ** 2).sum() > 0.98 * (exact[:20] ** 2).sum()
    assert find_topics(sparse.csr_matrix((5, 30), dtype=np.float32), 20, seed=0).shape == (30, 0)


@pytest.mark.parametrize("columns", ["terms", "topics", "both"])
def test_it_fits_in_a_pipeline(sample, columns):
    pipeline = make_pipeline(PageVectorizer(columns=columns), LogisticRegression())
    y = [sample.labels[page.url] for page in sample.pages]
    assert pipeline.fit(sample.pages[:200], y[:200]).score(sample.pages[200:], y[200:]) > 0.8


def test_rows_line_up_with_pages_that_repeat(sample):
    first, second = sample.pages[:2]
    X = PageVectorizer().fit(sample.pages).transform([first, second, first]).toarray()
    assert (X[0] == X[2]).all() and (X[0] != X[1]).any()


def test_the_papers_features_need_labels(sample):
    with pytest.raises(WebsslError, match="chosen by labels"):
        PageVectorizer("paper").fit(sample.pages)


def test_pages_without_spaces_are_learnt():
    rng = np.random.default_rng(0)
    words = {"course": ["课程", "作业", "考试", "教材", "讲义"], "shop": ["价格", "购买", "运费", "库存", "优惠"]}
    truth = {f"http://a.example/{n:x}": name for n, name in enumerate(rng.choice(list(words), 120).tolist())}
    pages = [Page(url, "".join(rng.choice([*words[name], "我们", "欢迎"], 12))) for url, name in truth.items()]
    model = PageClassifier().fit(pages[:90], dict(list(truth.items())[:10]))
    assert model.predict(pages[90:]) == list(truth.values())[90:]


def test_an_encoder_is_one_more_view(sample):
    pages, vectorizer = sample.pages[:20], PageVectorizer(encoder="auto")
    X, without = vectorizer.fit_transform(pages), PageVectorizer().fit_transform(pages)
    meaning = X[:, vectorizer.views_["meaning"]].toarray()
    assert (X[:, : without.shape[1]] != without).nnz == 0
    assert np.linalg.norm(meaning, axis=1) == pytest.approx(np.ones(20), abs=1e-3)
    assert (vectorizer.transform(pages[:3])[:, vectorizer.views_["meaning"]].toarray() == meaning[:3]).all()
