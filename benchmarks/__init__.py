"""The product beside its peers. Run it with scripts/bench."""
