from holdtrue.agents.hooks.main import run

run()
