"""The hyperparameters of the default algorithm. docs/default.md has the equations that they stand in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """One configuration for all crawls. A temperature divides standardised scores before the softmax."""

    # Views
    n_topics: int = 80  # LSA topics of a view on kinds
    text_vote: float = 2.0  # the other views on kinds vote once
    n_subject_topics: int = 100
    words_weight: float = 0.8  # of the prose's topics beside the encoder's vector
    site_shrinkage: float = 20.0  # a site with this many pages loses half of its mean
    n_neighbours: int = 10
    propagation_steps: int = 12
    damping: float = 0.88  # the part of a page's vector that each step takes from its neighbours
    subject_sample: int = 3000  # unlabelled pages that are encoded and linked to their neighbours

    # Teaching
    n_rounds: int = 4
    temperature: float = 0.4
    first_penalty: float = 0.1  # ridge, on a view that has only the labelled pages to go by
    penalty: float = 0.007  # ridge, in later rounds
    small_crawl_penalty: float = 4.0  # is added to it, divided by the number of pages
    crawl_weight: float = 200.0  # all the guesses together count for no more than this many labels
    restart_margin: float = 2.5  # the log-likelihood by which a start from equal shares must win

    # Class shares
    share_temperature: float = 0.5  # the median of its log-normal prior
    share_temperature_deviation: float = 0.3
    kind_offset_deviation: float = 3.0  # of the prior on class offsets: kinds of page differ much in number
    subject_offset_deviation: float = 1.0  # and subjects less
    imbalance_power: float = 4.0  # how quickly that prior widens as the labels grow unequal in number
    given_share_deviation: float = 0.02
    entropy_weight: float = 40.0  # in labelled pages
    entropy_temperature: float = 1 / 3
    evenness: float = 0.85  # at 1 the entropy term is mutual information, which leans to equal shares

    # Choosing a teacher, by the log-likelihood of a hidden label and by kernel alignment
    kind_head_start: float = 0.15  # on HTML, with as many labels for each class
    subject_head_start: float = 0.15  # on plain text
    clear_lead: float = 0.45  # more than an encoder adds to the words
    least_encoder_alignment: float = 0.85  # as a multiple of the words'
    alignment_deviation: float = 1.5  # of an alignment, times the root of the number of labels
    site_alignment: float = 0.1  # that a discount may cost before the sites are kept

    # Labels from a search
    least_found: int = 5  # labelled pages of the classes searched for
    search_corner: float = 0.15  # the part of the crawl, most like them, in which the typical label lies
    negatives_a_positive: int = 3

    # Class names
    seeds_a_name: int = 12  # pages that stand in for labels
    catch_all_score: float = 2.5  # in robust deviations: a page that is less like every name is "other"
    name_temperature: float = 0.5

    # Cross-validation and calibration
    n_folds: int = 5
    validation_sample: int = 2000
    fallback_cost: float = 6.0  # the log-likelihood by which the labels alone must win to replace the teaching
    temperature_deviation: float = 0.25  # of the log-normal prior around `temperature`
    cooling: float = 0.55  # of the fitted temperature where no hidden label was missed: the student is better yet
    cooling_error: float = 0.3  # the held-out error from which there is no cooling
    kind_smoothing: float = 0.68  # times the root of the held-out error, times the disagreement with the labels alone
    subject_smoothing: float = 0.36
    plenty_of_labels: int = 10  # a class; past it, the temperature alone is trusted more and more
    one_label_temperature: float = 0.6  # where no label can be held out
    one_label_smoothing: float = 0.2
    names_smoothing: float = 0.08

    # Distillation
    plain_penalty: float = 1.0  # ridge, on the labelled pages alone
    student_penalty: float = 0.4  # ridge, in squared lengths of a row
    student_steps: int = 6  # of conjugate gradients, on four fifths of the pages and again on all
    score_weight: float = 0.35  # of the teacher's scores, beside the beliefs
    held_out_pages: int = 40  # at least, on which the student's scale is measured
    bias_warming: float = 1.6  # of the temperature at which the biases are set: in doubt, the larger class
    unsure_margin: float = 0.6  # the encoder is asked where the two likeliest classes are nearer than this
