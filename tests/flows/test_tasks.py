import time

from sentimill.flows import tasks
from sentimill.flows.progress import stage


class Table:
    """Notes how many of its kind a worker in this process holds at once."""

    alive = most = 0

    def __init__(self, *numbers):
        self.numbers = numbers
        Table.alive += 1
        Table.most = max(Table.most, Table.alive)

    def __del__(self):
        Table.alive -= 1

    def __add__(self, other):
        return Table(*self.numbers, *other.numbers)


def test_a_tree_sums_in_order_and_frees_its_leaves_as_it_goes(client):
    def slowly(number):
        time.sleep(0.01)
        return Table(number)

    with stage(client, "sum") as current:
        assert tasks.total(client, current, "sum", slowly, range(120), lambda table: table.numbers) == tuple(range(120))
    assert 0 < Table.most < 60
