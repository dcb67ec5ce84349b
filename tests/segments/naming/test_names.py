import re

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.segments.naming.names import other_names, suggested_names
from kmapp.segments.profiles import profile
from kmapp.segments.traits import traits


def test_names_and_outcomes_say_what_anyone_would(shoppers):
    cards = kmapp.analyze(shoppers).description.cards
    names = ["Light spenders", "Big spenders, many visits", "Big spenders, few visits"]
    assert [card.name for card in cards] == names
    assert cards[2].outcomes[0].column == "churned" and cards[2].outcomes[0].higher


@pytest.mark.parametrize("k", [1, 7, 25])
def test_names_are_distinct(customers, k):
    assert len(set(customers.with_options(k=k).names)) == k


def test_the_statements_of_a_survey_grid_name_the_segments():
    keen = np.arange(60) % 2
    answers = {
        f"How much do you agree? [{statement}]": np.where(keen == at % 2, "Strongly agree", "Disagree")
        for at, statement in enumerate(
            ["I stick with known brands", "I shop for the price", "I read the reviews first"]
        )
    }
    for name in kmapp.analyze(pd.DataFrame(answers), k=2).names:
        assert re.fullmatch("“I [a-z ]+” group", name)


def test_segments_of_one_column_that_share_a_word_are_told_apart_by_size():
    orders = pd.DataFrame({"orders": [1, 2, 3] * 40 + [29, 30, 31] * 5 + [59, 60, 61] * 4})
    names = kmapp.analyze(orders, k=3, transform="none").names
    assert names[1:] == ("Many orders, about 30", "Many orders, about 60")


def named(frame, segments):
    features = kmapp.analyze(frame, k=1).features
    profiles = profile(features, np.asarray(segments), max(segments) + 1, {})
    return suggested_names(profiles), profiles


def test_columns_that_move_together_are_named_once_by_the_one_that_reads_best():
    rng, segments = np.random.default_rng(0), np.repeat([0, 1], 100)
    career, form = segments + rng.normal(0, 0.25, 200), rng.normal(-segments, 0.8)
    frame = pd.DataFrame({name: career + rng.normal(0, 0.02, 200) for name in ("CRBI", "CHR", "CAB")})
    frame = frame.assign(experience=career + rng.normal(0, 0.15, 200), speed=form)
    names, profiles = named(frame, segments)
    assert names == ("Low experience", "High experience")
    together = frame.corr("spearman").abs().ge(0.75)
    for column, (measure,) in profiles.by_column.items():
        assert measure.companions == set(frame.columns[together[column]]) - {column}


def test_a_segment_of_most_rows_is_named_against_the_rest():
    rng, segments = np.random.default_rng(0), np.repeat([0, 1], [440, 60])
    frame = pd.DataFrame(rng.normal(50, 5, (500, 5)), columns=["orders", "a", "b", "c", "d"])
    assert named(frame.assign(orders=frame["orders"] - 15 * segments), segments)[0][0] == "More orders"


def test_a_segment_above_the_median_and_below_the_mean_is_not_high():
    rng, segments = np.random.default_rng(0), np.repeat([0, 1, 2], [60, 30, 10])
    frame = pd.DataFrame({"spend": np.array([10, 100, 5000])[segments] * rng.uniform(0.9, 1.1, 100)})
    names, profiles = named(frame, segments)
    assert names == ("Light spenders", "Mid spend", "Top spenders")
    assert traits(profiles, 1, True, 1)[0].sentence.endswith("overall, though lower on average.")


@pytest.mark.parametrize("seed", range(6))
def test_high_and_low_hold_against_the_median_and_the_mean(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.lognormal(0, 1.5, (400, 1)) * rng.lognormal(0, 1, (400, 3)), columns=["a", "b", "c"])
    ranks = frame.rank().to_numpy()
    segments = np.square(ranks[:, None] - ranks[: 3 + 2 * seed]).sum(axis=2).argmin(axis=1)
    claims = [
        (cluster, *claim)
        for cluster, name in enumerate(named(frame, segments)[0])
        for claim in re.findall(r"(high|low)(?:er)? ([abc])\b", name.lower())
    ]
    assert len(claims) >= 3
    for cluster, word, column in claims:
        for statistic in ("median", "mean"):
            assert (frame[column][segments == cluster].agg(statistic) > frame[column].agg(statistic)) == (
                word == "high"
            )


@pytest.mark.parametrize("sizes", [(200, 200), (40, 400), (150, 150, 150)])
def test_rings_are_named_by_how_far_out_they_lie(sizes):
    rng, segments = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    points = (segments + 1 + rng.normal(0, 0.05, len(segments))) * np.exp(2j * np.pi * rng.random(len(segments)))
    names, profiles = named(pd.DataFrame({"x": points.real, "y": points.imag}), segments)
    assert (names[0], names[-1]) == ("Near the centre", "Far from the centre")
    assert "less spread out" in traits(profiles, 0, True, 1)[0].sentence


def test_no_means_none_at_all():
    segments = np.repeat([0, 1, 2, 3, 3, 3], 100)
    loans = np.concatenate([np.arange(100) < some for some in (0, 2, 20, 100, 100, 100)]) * np.linspace(50, 90, 600)
    names = named(pd.DataFrame({"loans": loans}), segments)[0]
    assert names[:3] == ("No loans", "Almost no loans", "Mostly no loans")


def test_a_level_is_named_once_and_hedged_where_it_barely_holds():
    segments, at = np.repeat([0, 1, 2], 100), np.arange(300) % 100
    frame = pd.DataFrame(
        {"region": np.where(at < np.array([0, 60, 10])[segments], "North", np.tile(["East", "West", "South"], 100))}
    )
    for column, share in (("backup", 30), ("support", 45)):
        frame[column] = np.where(segments == 0, "No contract", np.where((at * 7 + share) % 100 < 50, "Basic", "Full"))
    features = kmapp.analyze(frame, k=1, columns=list(frame)).features
    assert suggested_names(profile(features, segments, 3, {}))[:2] == ("No contract", "Region mostly North")


def levels(**columns):
    """A table with each column at these levels in segments of 50 rows, and those segments."""
    segments, rng = np.repeat(range(len(next(iter(columns.values())))), 50), np.random.default_rng(0)
    cells = {name: np.array(means)[segments] * rng.uniform(0.9, 1.1, len(segments)) for name, means in columns.items()}
    return pd.DataFrame(cells), segments


def test_columns_that_move_together_are_named_once():
    lines = {f"Mnt{line}": [10, 90] for line in ("Tea", "Toys", "Books")}
    assert named(*levels(**lines))[0] == ("Light spenders", "Big spenders")
    assert named(*levels(petal_length=[1, 5], petal_width=[1, 2]))[0] == ("Small petal", "Large petal")


def test_a_theme_is_not_claimed_for_a_segment_that_contradicts_it():
    names = named(*levels(MntTea=[10, 90], MntToys=[10, 90], MntBooks=[90, 10]))[0]
    assert not any("spenders" in name for name in names) and all("spend on" in name for name in names)


def test_a_second_trait_is_said_only_where_the_first_is_another_segments_too():
    names, profiles = named(*levels(rainfall=[10, 10, 90, 40, 40], wind=[10, 90, 40, 40, 40], fog=[1, 1, 1, 9, 4]))
    assert names[2:4] == ("High rainfall", "Very high fog") and all("wind" in name.lower() for name in names[:2])
    assert "High rainfall, low fog" in other_names(profiles, 2, names)
    corners = named(*levels(rainfall=[10, 10, 90, 90], wind=[10, 90, 10, 90]))[0]
    assert all("rainfall" in name.lower() and "wind" in name.lower() for name in corners)


def test_a_survey_segment_is_named_by_one_statement_that_it_holds_more_than_any_other():
    agreeing = {
        "I would like to plan every meal": (0.9, 0.9, 0.1),
        "I grow vegetables": (0.8, 0.2, 0.2),
        "I would like to bake my own bread": (0.2, 0.8, 0.2),
        "I want guests to bring the food": (0.1, 0.1, 0.9),
    }
    segments, rng = np.repeat(range(3), 100), np.random.default_rng(0)
    frame = pd.DataFrame()
    for statement, shares in agreeing.items():
        steps = 2 * (rng.random(300) < np.array(shares)[segments]) + rng.integers(0, 2, 300)
        scale = np.array(["Strongly disagree", "Disagree", "Agree", "Strongly agree"])
        frame[f"How much do you agree? [{statement}]"] = scale[steps]
    names, profiles = named(frame, segments)
    gists = ("I grow vegetables", "Bake my own bread", "I want guests to bring the food")
    assert names == tuple(f"“{gist}” group" for gist in gists)
    assert any("plan every meal" in name.lower() for name in other_names(profiles, 0, names))


def test_two_other_names_are_offered():
    names, profiles = named(*levels(Age=[25, 60], Income=[20, 90], NumWebPurchases=[9, 2]))
    others = other_names(profiles, 0, names)
    assert len({*others, *names}) == 4 and not re.search("older|high|few", " ".join(others).lower())


def test_recency_in_days_and_as_a_score_are_not_confused():
    assert named(*levels(Recency=[10, 10, 300]))[0][2] == "Lapsed customers"
    assert named(*levels(Recency=[1, 5]))[0] == ("Low recency", "High recency")
