"""Beautiful Soup, NLTK stems, tf-idf, and scikit-learn's self-training of logistic regression: the textbook recipe."""

import re

from bs4 import BeautifulSoup
from glue import main, scikit_learn_steps
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier

STEMMER = PorterStemmer()


def to_text(html):
    text = BeautifulSoup(html, "lxml").get_text(" ")  # it leaves out scripts and styles
    return " ".join(map(STEMMER.stem, re.findall(r"\w+", text)))


def fit(X, y):
    return SelfTrainingClassifier(LogisticRegression(C=10, max_iter=1000)).fit(X, y)


train, predict = scikit_learn_steps(TfidfVectorizer(min_df=3, sublinear_tf=True), fit)

if __name__ == "__main__":
    main(to_text, train, predict)
