import importlib
import pkgutil

import holdtrue
from holdtrue.store.shelves import Shelf, never
from holdtrue.upkeep.purge import SHELVES


def declared_shelves():
    names = (found.name for found in pkgutil.walk_packages(holdtrue.__path__, "holdtrue."))
    modules = (importlib.import_module(name) for name in names if not name.endswith("__main__"))
    return {value for module in modules for value in vars(module).values() if isinstance(value, Shelf)}


def test_purge_reaches_every_shelf_that_may_hold_a_record():
    erasable = {shelf.name for shelf in declared_shelves() if shelf.erase_if is not never}
    assert erasable == {shelf.name for shelf in SHELVES}


def test_no_two_shelves_share_a_name():
    names = [shelf.name for shelf in declared_shelves()]
    assert len(names) == len(set(names))
