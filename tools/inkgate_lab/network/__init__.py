"""Train the network that gives the learned grid. The only part that needs PyTorch."""
