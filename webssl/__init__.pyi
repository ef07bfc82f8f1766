# What a type checker sees of the names that __init__.py loads on first use.

from webssl.crawl.opening import parse_pages as parse_pages
from webssl.crawl.sources import read_pages as read_pages
from webssl.datasets.corpora import load_corpus as load_corpus
from webssl.errors import WebsslError as WebsslError
from webssl.evaluation.explanation import explain_classes as explain_classes
from webssl.evaluation.explanation import explain_pages as explain_pages
from webssl.evaluation.scoring import evaluate as evaluate
from webssl.experiments.protocol import load_task as load_task
from webssl.experiments.protocol import split_task as split_task
from webssl.explore.advisor import Advisor as Advisor
from webssl.explore.audit import audit_labels as audit_labels
from webssl.explore.finding import find_pages as find_pages
from webssl.explore.groups import group_pages as group_pages
from webssl.labels.read import read_labels as read_labels
from webssl.learn.learners.c45.classifier import C45Classifier as C45Classifier
from webssl.learn.learners.naive_bayes import NaiveBayesClassifier as NaiveBayesClassifier
from webssl.learn.learners.network import BPNetworkClassifier as BPNetworkClassifier
from webssl.learn.multiview.estimator import MultiViewClassifier as MultiViewClassifier
from webssl.learn.papers.co_training import CoTrainingClassifier as CoTrainingClassifier
from webssl.learn.papers.em import EMNaiveBayes as EMNaiveBayes
from webssl.learn.papers.self_training import SelfTraining1Classifier as SelfTraining1Classifier
from webssl.learn.papers.self_training import SelfTraining2Classifier as SelfTraining2Classifier
from webssl.learn.papers.sslca import SSLCA as SSLCA
from webssl.learn.papers.tri_training import TriTrainingClassifier as TriTrainingClassifier
from webssl.model.classifier import PageClassifier as PageClassifier
from webssl.model.vectorizer import PageVectorizer as PageVectorizer
from webssl.records import Page as Page
from webssl.records import ParsedPage as ParsedPage
from webssl.records import Prediction as Prediction
from webssl.records import SkipLog as SkipLog

__version__: str
