"""The web page over the store, which `ontoforum serve` runs."""
