from sentimill.flows.cli import main

main()
