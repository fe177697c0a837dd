"""Moved to model/."""

from holdtrue.model.injection import warning

__all__ = ["warning"]
