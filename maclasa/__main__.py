from maclasa.cli import main

raise SystemExit(main())
