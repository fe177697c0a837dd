from holdtrue.hooks.main import run

run()
