import nltk
import pyarrow as pa
import pytest

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.text import tables, tagging
from sentimill.pipeline.text.scan import Scanner
from sentimill.pipeline.text.settings import InlineTable, Tables, TextSettings

SCORES = InlineTable("scores", "love\tn\t1\nlove\tv\t10\nlaughing\tv\t100")
SETTINGS = TextSettings(negation_scope=0, tagging="context", tables=Tables(sentiwordnet=SCORES))


@pytest.fixture
def look_in(monkeypatch):
    tagging.load_tagger.cache_clear()
    yield lambda folder: monkeypatch.setattr(nltk.data, "path", [str(folder)])
    tagging.load_tagger.cache_clear()


def test_missing_data_is_refused_before_any_work(look_in, tmp_path):
    look_in(tmp_path)
    with pytest.raises(InputError, match=r"nltk\.downloader averaged_perceptron_tagger_eng"):
        tables.resolve(SETTINGS)


def test_only_candidates_are_tagged_in_context(look_in, real_data):
    look_in(real_data / "nltk_data")
    posts = {
        "the love of my life :)": 1,
        "the love of my life": 10,  # the table says that `love` is a verb
        "the love of my life :) :(": 10,
        "@bob I love you :)": 10,
        "I'm lol :( http://t.co/x I don't love you": 90,
        ":)": 0,
    }
    assert Scanner(SETTINGS).scan(pa.array(list(posts))).senti.tolist() == list(posts.values())
