"""The default bundle and its model card, as the `inkgate_models` package."""
