from sentimill.flows.cli import program

program()
