from holdtrue.hooks.main import main

raise SystemExit(main())
