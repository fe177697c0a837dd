from holdtrue.cli.main import main

main()
