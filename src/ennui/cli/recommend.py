"""What `ennui recommend` prints."""

from collections.abc import Iterator
from pathlib import Path

from ennui.companions.recommender import music
from ennui.companions.recommender.mood import Mood
from ennui.companions.recommender.physiology import last_mood, mood_over_time
from ennui.companions.recommender.recommend import Recommender
from ennui.companions.recommender.recordings import read_recording
from ennui.core.errors import InputError, suggest

REORDERED = {"high": "calmest first", "low": "liveliest first", "normal": "best first"}


def find_mood(
    stated: str | None, stress: str | None, recording: Path | None, baseline: Path | None
) -> tuple[Mood, str]:
    """The mood that the options give, and the words that say where it came from."""
    if stated and not (recording or baseline):
        return Mood.stated(stated, stress or "normal"), "as stated."
    if stated or stress or not recording:
        raise InputError(
            "Give either --mood with any --stress, or --recording with any --baseline."
        )
    body, at_rest = read_recording(recording), read_recording(baseline) if baseline else None
    found = mood_over_time(body, at_rest)
    now, mood = found.iloc[-1], last_mood(found)
    return mood, (
        f"from the two minutes before minute {now.name / 60:.0f}: valence {mood.valence:+.2f}, "
        f"arousal {mood.arousal:+.2f}, stress index {now['stress_index']:.0f}.\n"
        "This reading of the body is not validated on labelled recordings."
    )


def lines(
    catalogue: Path,
    ratings: list[Path],
    listener: str | None,
    found: tuple[Mood, str],
    count: int,
    method: str,
    liked: float | None,
) -> Iterator[str]:
    tracks, answers = music.read_catalogue(catalogue), music.read_ratings(*ratings)
    recommender, (mood, how) = Recommender(tracks, answers, method.lower(), liked), found
    listeners = recommender.listeners
    if listener is None and len(listeners) == 1:
        listener = listeners[0]
    chosen = recommender.recommend(listener or "", mood, count)

    yield f"Mood: {mood.emotion}, with {mood.stress} stress, {how}"
    if len(known := recommender.ratings):
        likes = known["liked"].sum()
        yield f"Likes, at {recommender.lowest:g} or more: {likes:,} of {len(known):,} ratings."
    if lacking := recommender.tracks_left_out:
        yield f"Tracks left out for a missing arousal, valence or tempo: {lacking:,}."
    if unknown := recommender.ratings_left_out:
        yield f"Ratings left out for a track that is not in the catalogue: {unknown:,}."
    if listeners and listener not in listeners:
        hint = suggest(listener, listeners) if listener else "Name one with --listener."
        yield f"This list is for a new listener. {hint}"
    if chosen.empty:
        yield f"The catalogue has no {mood.emotion} track that this listener has not rated."
        return
    yield f"\nTracks that are {mood.emotion} too, {REORDERED[mood.stress]}:"
    for number, track in enumerate(chosen.itertuples(), start=1):
        title = "".join(filter(str.isprintable, f"{track.title} [{track.track}]"))
        yield f"{number:>3}. {title}, arousal {track.arousal:.2f}\n     {track.reason}"
