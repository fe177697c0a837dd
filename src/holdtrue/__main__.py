from holdtrue.surfaces.cli.main import main

main()
