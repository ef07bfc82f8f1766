"""The MiniLM peer's text, and SetFit on the same encoder. It needs `pip install setfit`, with PyTorch."""

import tempfile

from datasets import Dataset
from glue import main, selectolax_text
from setfit import SetFitModel, Trainer, TrainingArguments

TOKENS = 192


def to_text(html):
    return selectolax_text(html, ["script", "style", "nav", "footer", "noscript"])[:100_000]


def train(texts, labels, path):
    labelled = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=True) if label]
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    model.model_body.max_seq_length = TOKENS
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(output_dir=folder, save_strategy="no", report_to="none", show_progress_bar=False)
        Trainer(model, settings, train_dataset=Dataset.from_list(labelled)).train()
    model.save_pretrained(path)


def predict(path, texts):
    model = SetFitModel.from_pretrained(path)
    probabilities = model.predict_proba(texts, as_numpy=True)
    return model.model_head.classes_[probabilities.argmax(axis=1)].tolist(), probabilities.max(axis=1)


if __name__ == "__main__":
    main(to_text, train, predict)
