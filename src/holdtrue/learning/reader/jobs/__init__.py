"""The kinds of job. Each is a module that plans it and acts on its answer, with its instructions beside it."""

from holdtrue.learning.reader.jobs import cue, read, repair, settle

ACT_ON = {kind.KIND: kind.act_on for kind in (read, cue, repair, settle)}
