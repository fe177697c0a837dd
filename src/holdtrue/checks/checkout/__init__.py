"""What git and the working tree can tell. A check asks through `repository`."""
