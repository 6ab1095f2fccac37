"""The evidence explorer and its JSON API, which `gutbrain serve` starts."""
