"""Where each known tool puts a post's id, time and text. To add a tool, add an entry.

Names are matched without regard to case, spaces and punctuation. Dots lead into JSON objects and Parquet
structs; a step into a list is `0`, or the `type` of the item. Of several fields, each post takes the first that
it has; `a+b` joins two with a space.
"""

from dataclasses import dataclass, replace
from typing import Literal

Names = tuple[str, ...]


@dataclass(frozen=True)
class Source:
    name: str
    signs: Names = ()  # it is this source if the input has all the `+`-joined names of one of these
    text: Names = ()
    id: Names = ()
    time: Names = ()
    language: Names = ()
    retweet: Names = ()  # set, and not false, on a retweet
    original: Names = ()  # the full text of the retweeted post
    notices: Names = ()  # keys of JSON records that are not posts
    markup: Literal["entities", "html", "none"] = "entities"
    escaped_line_breaks: bool = False
    guarded: bool = False  # an apostrophe keeps a spreadsheet from taking a text for a formula


TWITTER = Source(
    "Twitter",
    signs=("id_str", "full_text", "edit_history_tweet_ids", "author_id+text", "delete", "limit.track"),
    text=("extended_tweet.full_text", "note_tweet.text", "full_text", "text"),
    id=("id_str", "tweet_id", "status_id", "id"),
    time=("created_at", "timestamp_ms"),
    language=("lang", "language"),
    retweet=(
        "retweeted_status.id",
        "retweeted_status.id_str",
        "retweeted_status_id",
        "referenced_tweets.retweeted.id",
        "is_retweet",
    ),
    original=(
        "retweeted_status.extended_tweet.full_text",
        "retweeted_status.full_text",
        "retweeted_status.text",
        "referenced_tweets.retweeted.note_tweet.text",
        "referenced_tweets.retweeted.text",
    ),
    notices=(
        *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "info"),
        *("errors", "meta", "search_metadata"),
    ),
)

SENTIMENT140_COLUMNS = ("label", "id", "date", "query", "user", "text")

SOURCES = (
    Source("sentimill", signs=("prediction+skipped+p_positive",), text=("text",), markup="none", guarded=True),
    replace(
        TWITTER,
        name="twarc-csv",
        signs=("__twarc.version+referenced_tweets.retweeted.id+retweeted_user_id",),
        escaped_line_breaks=True,
    ),
    Source(
        "twint",
        signs=("tweet+date+time+timezone",),
        text=("tweet",),
        time=("date+time+timezone", "created_at"),
        retweet=("retweet",),
    ),
    Source(
        "snscrape",
        signs=("rawContent", "content+renderedContent"),
        text=("rawContent", "content"),
        time=("date",),
        retweet=("retweetedTweet.id",),
        original=("retweetedTweet.rawContent", "retweetedTweet.content"),
    ),
    Source(
        "Bluesky Jetstream",
        signs=("did+time_us",),
        text=("commit.record.text",),
        id=("did+commit.collection+commit.rkey",),
        time=("commit.record.createdAt", "time_us"),
        language=("commit.record.langs.0",),
        notices=("did",),
        markup="none",
    ),
    Source(
        "Bluesky",
        signs=("uri+record.text", "uri+value.text", "uri+cid+text"),
        text=("record.text", "value.text", "text"),
        id=("uri",),
        time=("record.createdAt", "value.createdAt", "createdAt", "indexedAt"),
        language=("record.langs.0", "value.langs.0", "langs.0"),
        notices=("cursor", "notFound", "blocked"),
        markup="none",
    ),
    Source(
        "Mastodon",
        signs=("content+spoiler_text", "content+reblogs_count", "content+account.acct", "content+visibility+uri"),
        text=("reblog.content", "content"),
        retweet=("reblog.id",),
        markup="html",
    ),
    Source(
        "Mastodon archive",
        signs=("actor+published", "published+object.content"),
        text=("object.content",),
        id=("object.id", "id"),
        time=("published",),
        markup="html",
    ),
    TWITTER,
)
ANY_TABLE = replace(TWITTER, name="", signs=())

# Where a source's own fields are absent, the first of these that the input has is taken.
_TEXT = """text input_text tweet_text tweet tweets post_text status_text raw_content content body message
    message_text comment_text text_original text_display comment_body comment review_text review_body review
    sentence sentiment_text tweet_content post_content post_body tweet_body original_tweet original_text raw_text
    full_tweet post toot selftext caption phrase clean_text cleaned_text clean_tweet text_content embedded_text
    texts posts comments reviews messages feedback texto texte tekst testo mensaje nachricht kommentar"""
_ID = """id tweet_id status_id post_id comment_id message_id review_id text_id item_id sentence_id phrase_id
    twitter_id ids uri"""
_TIME = """created_at tweet_created_at tweet_created created_utc created_at_utc created_time created_date
    creation_date creation_time date_created time_created create_time created created_on date_time
    date+time+timezone date+time timestamp timestamp_utc date_utc datetime_utc tweet_at tweet_date tweet_time
    tweet_timestamp post_date post_time posted_at posted_time posted_on date_posted posted published_at
    published_date publish_date published review_date date time time_utc utc_time epoch unix_time ts day datum
    fecha"""
_LABEL = """label sentiment sentiment_label polarity airline_sentiment class target gold gold_label human_label
    labels category"""
SYNONYMS = {
    "text": tuple(_TEXT.split()),
    "id": tuple(_ID.split()),
    "time": tuple(_TIME.split()),
    "language": ("lang", "language", "tweet_language", "tweet_lang", "language_code", "iso_language_code"),
    "retweet": ("is_retweet",),
    "original": (),
    "label": tuple(_LABEL.split()),
}

# Keys under which a JSON record may hold its posts. Others are found by looking.
ENVELOPES = ("data", "statuses", "tweet", "tweets", "post", "posts", "feed", "orderedItems")
