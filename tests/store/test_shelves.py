import importlib
import pkgutil

import holdtrue
from holdtrue.core.store.journal import Bucket, never
from holdtrue.maintenance.purge import BUCKETS


def declared_buckets():
    names = (found.name for found in pkgutil.walk_packages(holdtrue.__path__, "holdtrue."))
    modules = (importlib.import_module(name) for name in names if not name.endswith("__main__"))
    return {value for module in modules for value in vars(module).values() if isinstance(value, Bucket)}


def test_purge_reaches_every_bucket_that_may_hold_a_record():
    erasable = {bucket.name for bucket in declared_buckets() if bucket.erase_if is not never}
    assert erasable == {bucket.name for bucket in BUCKETS}


def test_no_two_buckets_share_a_name():
    names = [bucket.name for bucket in declared_buckets()]
    assert len(names) == len(set(names))
