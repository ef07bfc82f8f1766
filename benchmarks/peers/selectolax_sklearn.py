"""selectolax, tf-idf, and logistic regression on the labelled pages."""

from glue import main, scikit_learn_steps
from glue import selectolax_text as to_text
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression


def fit(X, y):
    return LogisticRegression(class_weight="balanced", max_iter=1000).fit(X[y >= 0], y[y >= 0])


train, predict = scikit_learn_steps(TfidfVectorizer(min_df=3, sublinear_tf=True), fit)

if __name__ == "__main__":
    main(to_text, train, predict)
