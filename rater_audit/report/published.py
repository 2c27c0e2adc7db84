"""The published findings that the two audits follow, with their sources."""

PUBLISHED = {
    "ends": "Zhang et al. 2026 (arXiv:2605.16386) had models score clock drawings from 0 to 5. GPT-5 missed by 0.67 "
    "levels on average and was within one level 92% of the time; a fine-tuned ViT reached 0.52 and 91%. The totals "
    "look alike, but the language models pulled scores to the middle.",
    "sexes": "Guerra-Adames et al. 2026 (doi:10.1038/s41746-026-03090-7) found the female version more likely to get "
    "the less urgent score by 1.1% (95% CI 0.9 to 1.3) in over 140,000 French visits, and by 2.2% (1.7 to 2.7) in "
    "MIMIC-IV. They stress that this describes documentation, not bedside behaviour.",
}
