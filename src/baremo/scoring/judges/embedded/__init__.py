"""The `local` judge: an entailment model and rules, with no key and no network."""
