"""Writes ../resources/references.json: what the reference implementations compute.

Needs torch, transformers and sentence-transformers. Run it again only to add a model or a text.
"""

import base64
import json
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, T5ForConditionalGeneration

ENCODERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
]
TEXTS = [
    "",
    "  Zoë O'Neill-Łukasik paid €1,250 to 王小明 🙂\n",
    "Allergic to peanuts",
    # Past every model's limit of tokens.
    " ".join(f"Visit {number} went well." for number in range(150)),
]
T5 = "google-t5/t5-small"
PROMPTS = [
    "translate English to German: The house by the river is very old.",
    "translate English to French: She forgot her keys at the station.",
]
BEAM = 3
MAX_TOKENS = 24


def embeddings(model: str) -> list[str]:
    vectors = SentenceTransformer(model, device="cpu").encode(TEXTS)
    return [base64.b64encode(row.astype("<f4").tobytes()).decode() for row in vectors]


def generations() -> list[dict[str, object]]:
    tokenizer = AutoTokenizer.from_pretrained(T5)
    model = T5ForConditionalGeneration.from_pretrained(T5)
    cases: list[dict[str, object]] = []
    for prompt in PROMPTS:
        for beam in (1, BEAM):
            tokens = model.generate(
                **tokenizer(prompt, return_tensors="pt"),
                num_beams=beam,
                num_return_sequences=beam,
                early_stopping=beam > 1,
                max_new_tokens=MAX_TOKENS,
            )
            texts = tokenizer.batch_decode(tokens, skip_special_tokens=True)
            cases.append({"prompt": prompt, "maxTokens": MAX_TOKENS, "texts": texts})
    return cases


def main() -> None:
    torch.set_grad_enabled(False)
    references = {
        "texts": TEXTS,
        "embeddings": {model: embeddings(model) for model in ENCODERS},
        "generations": generations(),
    }
    file = Path(__file__).parent.parent / "resources" / "references.json"
    text = json.dumps(references, indent=1, ensure_ascii=False)
    file.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
