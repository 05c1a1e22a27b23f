import sys

from svmens.cli import main

sys.exit(main())
