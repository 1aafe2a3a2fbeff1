"""The kinds of change that a search for remedies can try, by who would make them."""
