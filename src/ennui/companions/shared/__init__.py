"""What every companion study uses."""
