from holdtrue.store.secrets import Redactor

__all__ = ["Redactor"]
