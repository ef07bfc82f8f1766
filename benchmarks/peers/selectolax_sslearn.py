"""selectolax, 2,000 word counts, and sslearn's tri-training of naive Bayes."""

from glue import main, scikit_learn_steps
from glue import selectolax_text as to_text
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sslearn.wrapper import TriTraining


class DenseCounts(CountVectorizer):
    """sslearn takes no sparse input."""

    def fit_transform(self, texts, y=None):
        return super().fit_transform(texts).toarray()

    def transform(self, texts):
        return super().transform(texts).toarray()


def fit(X, y):
    return TriTraining(MultinomialNB(), random_state=0).fit(X, y)


train, predict = scikit_learn_steps(DenseCounts(max_features=2000), fit)

if __name__ == "__main__":
    main(to_text, train, predict)
