"""The workstation side: train, calibrate and evaluate bundles."""
