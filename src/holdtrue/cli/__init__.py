"""The `holdtrue` command."""
