"""Columns and rows that look like one thing and are another."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import codes, example_rows

from loadstone import weigh

HOUSEHOLDS = pd.DataFrame(
    {
        "hhid": [11, 21, 34, 45, 57, 62],
        "phone": [0, 1, 1, 0, 1, 0],
        "radio": [1, 1, 0, 0, 1, 0],
        "rooms": [2, 5, 3, 1, 4, 2],
    }
)


def test_a_run_together_id_is_a_label_and_a_phone_is_an_asset():
    result = weigh(HOUSEHOLDS)
    assert result.criteria == ("phone", "radio", "rooms")
    assert "numbers-as-label" in codes(result)
    assert weigh(HOUSEHOLDS.rename(columns={"hhid": "paid"})).criteria[0] == "paid"


def test_labelled_yes_and_no_are_criteria_and_other_codes_are_not(tmp_path):
    labels = {"phone": {0: "no", 1: "Yes"}, "radio": {0: "north", 1: "south"}}
    pyreadstat.write_dta(HOUSEHOLDS, tmp_path / "survey.dta", variable_value_labels=labels)
    result = weigh(tmp_path / "survey.dta")
    assert result.criteria == ("phone", "rooms")
    assert "categories" in codes(result)


@pytest.mark.parametrize(("name", "summary"), [("Total", "sum"), ("Average", "mean"), ("All of them", "sum")])
def test_a_summary_still_counts_the_rows_that_are_dropped(name, summary, tmp_path):
    table = example_rows()
    pd.concat([table, table.agg([summary]).set_axis([name])]).round(2).to_csv(tmp_path / "t.csv", index_label="Name")
    assert weigh(tmp_path / "t.csv", drop_row="Oak").n_rows == 11


@pytest.mark.parametrize("name", ["Overall", "Benchmark"])
def test_a_last_row_of_means_is_left_out(name, tmp_path):
    table = example_rows()
    pd.concat([table, table.agg(["mean"]).set_axis([name])]).round(2).to_csv(tmp_path / "t.csv", index_label="Name")
    result = weigh(tmp_path / "t.csv")
    assert (result.n_rows, codes(result)) == (12, set())


def test_quoted_answers_with_semicolons_and_commas(read, refusal):
    levels = ["No", "Yes, a little", "Yes, a lot"]
    rows = [["Groups", "Heard", "Helped", "Led"]]
    rows += [["young;35;new", levels[k % 3], levels[k // 2 % 3], levels[k * k % 3]] for k in range(12)]
    text = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    assert "with semicolons between" in refusal(text).message()
    assert read(text, levels=[";".join(levels), "low,high"]).values[:3, 0].tolist() == [1, 2, 3]


def test_facts_in_long_questions_and_in_one_block(refusal):
    rng = np.random.default_rng(4)
    items = pd.DataFrame(rng.integers(1, 6, (40, 12)), columns=[f"How often {word}?" for word in "abcdefghijkl"])
    facts = {"What is your child's age?": rng.integers(6, 18, 40), "How many hours online?": rng.integers(0, 40, 40)}
    facts["In which district do you live?"] = rng.integers(1, 6, 40)
    assert refusal(items.assign(**facts)).choices == tuple(facts)
    block = {"Q1.1": rng.integers(18, 70, 40), "Q1.2": rng.integers(20, 90, 40), "Q1.3": rng.integers(1, 3, 40)}
    block["Q1.4"] = rng.integers(1, 6, 40)
    assert refusal(items.assign(**block)).choices == tuple(block)


def test_labelled_codes_that_are_no_scale(read, tmp_path):
    rng = np.random.default_rng(4)
    table = pd.DataFrame(rng.integers(1, 4, (40, 6)).astype(float), columns=list("abcdef"))
    table.loc[:25, "f"] = 0
    unsure, graded = {1: "Yes", 2: "No", 3: "Maybe"}, {1: "Low", 2: "Medium", 3: "High"}
    labels = {name: unsure if name in "abc" else graded for name in table}
    pyreadstat.write_sav(table, tmp_path / "survey.sav", variable_value_labels=labels)
    assert read(tmp_path / "survey.sav").columns == ["d", "e"]


def test_steps_in_brackets_are_no_negative_numbers(read, read_streamed):
    steps = np.random.default_rng(2).integers(1, 6, (40, 3))
    steps[:, 2] = steps[:, 2].clip(2, 4)
    written = pd.DataFrame(
        np.array(["", "(1) No goals", "(2)", "(3)", "(4)", "(5) Clear goals"])[steps], columns=list("abc")
    )
    for reader in (read, read_streamed):
        assert np.array_equal(reader(written.to_csv(index=False)).values, steps)


def test_numbers_that_contradict_their_answers(read, refusal):
    steps = np.random.default_rng(2).integers(0, 4, (40, 4))
    usual = np.array(["Never (1)", "Rarely (2)", "Often (3)", "Always (4)"])
    mixed = np.array(["Never (1)", "Rarely (2)", "Often (8)", "Always (4)"])
    table = pd.DataFrame(np.hstack([usual[steps[:, :2]], mixed[steps[:, 2:]]]), columns=list("abcd"))
    assert refusal(table).choices == (",".join(mixed), "none")
    assert np.array_equal(read(table, levels=[",".join(mixed)]).values, steps + 1)
    assert read(table, levels=["none"]).values.max() == 8
    assert refusal(table, criteria=["a", "c"]).choices == (",".join(mixed), "none")
    assert np.array_equal(read(table, criteria=["a", "c"], levels=[",".join(mixed)]).values, steps[:, [0, 2]] + 1)


def test_labels_that_repeat_their_codes_are_no_amounts(read, tmp_path):
    table = pd.DataFrame(np.random.default_rng(4).integers(1, 4, (40, 3)).astype(float), columns=list("abc"))
    labels = {
        "a": ["1) North", "2) South", "3) West"],
        "b": ["1. Low", "2. Medium", "3. High"],
        "c": ["1 day", "2-3", "4+"],
    }
    labels = {name: dict(enumerate(own, 1)) for name, own in labels.items()}
    pyreadstat.write_sav(table, tmp_path / "survey.sav", variable_value_labels=labels)
    assert read(tmp_path / "survey.sav").columns == ["b", "c"]


def test_age_and_sex_under_coded_names(refusal, tmp_path):
    rng = np.random.default_rng(4)
    table = pd.DataFrame(rng.integers(1, 6, (40, 12)), columns=[f"V{k}" for k in range(12)])
    table["V12"] = rng.integers(18, 70, 40)
    table["V13"] = rng.integers(1, 3, 40)
    titles = {"V0": "Gender matters at work", "V12": "How old are you?", "V13": "What is your gender?"}
    pyreadstat.write_sav(table, tmp_path / "survey.sav", column_labels=titles)
    assert refusal(tmp_path / "survey.sav").choices == ("V12", "V13")


def test_secondary_schooling_is_no_average(read):
    schooling = ["Высшее", "Среднее общее", "Высшее", "Среднее", "Среднее профессиональное"] * 4
    table = pd.DataFrame(np.random.default_rng(4).integers(1, 6, (20, 3)), pd.Index(schooling, name="Ed"), list("abc"))
    assert read(table).rows == schooling


@pytest.mark.parametrize(
    "scale",
    [
        "Not disruptive at all,Slightly disruptive,Moderately disruptive,Very disruptive,Extremely disruptive",
        "Very inappropriate,Inappropriate,Neither,Appropriate,Very appropriate",
        "Very difficult to see,Difficult to see,Somewhat easy to see,Very easy to see",
        "Extremely dissatisfied,Dissatisfied,Slightly dissatisfied",
    ],
)
def test_the_order_that_is_proposed(scale, refusal):
    answers = np.random.default_rng(1).choice(scale.split(","), (40, 3))
    assert refusal(pd.DataFrame(answers, columns=list("abc"))).choices == (scale,)


@pytest.mark.parametrize("answers", [[1, 2, 3], ["Low", "Medium", "High"]])
def test_a_survey_tools_workbook_has_two_header_rows(answers, read, tmp_path):
    cells = np.random.default_rng(1).choice(answers, (30, 4)).tolist()
    rows = [["Start Date", "Response ID", "Taste", "Smell", "Look", "Feel"]]
    rows += [[f"2024-05-{i + 1:02}", f"R_{i}x", *own] for i, own in enumerate(cells)]
    pd.DataFrame(rows, columns=["StartDate", "ResponseId", "Q1", "Q2", "Q3", "Q4"]).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    found = read(tmp_path / "t.xlsx", levels=["Low,Medium,High"])
    assert (found.values.shape, found.source.titles["Q2"]) == ((30, 4), "Smell")


def test_text_that_does_not_fit_the_declared_encoding(read, refusal, tmp_path):
    pyreadstat.write_sav(HOUSEHOLDS.assign(town="Malmx"), tmp_path / "t.sav")
    (tmp_path / "t.sav").write_bytes((tmp_path / "t.sav").read_bytes().replace(b"Malmx", b"M\xe4lmo"))
    assert refusal(tmp_path / "t.sav").option == "encoding"
    assert len(read(tmp_path / "t.sav", encoding="cp1252").rows) == 6


def test_many_items_with_names_of_their_own_beside_batteries(refusal):
    rng = np.random.default_rng(4)
    names = [f"Grid{k // 6}_{k % 6}" for k in range(48)] + [f"Face {letter}" for letter in "abcdefghijklmnopqr"]
    table = pd.DataFrame(rng.integers(1, 6, (40, len(names))), columns=names)
    facts = {"Age": rng.integers(18, 70, 40), "Hours": rng.integers(0, 60, 40), "Miles": rng.integers(0, 90, 40)}
    assert refusal(table.assign(**facts)).choices == tuple(facts)


def test_yes_and_no_are_proposed_beside_another_scale(refusal):
    rng = np.random.default_rng(4)
    table = pd.DataFrame(rng.choice(["lower", "equal", "higher"], (15, 4)), columns=list("abcd"))
    table[["e", "f"]] = rng.choice(["no", "yes"], (15, 2))
    assert '--levels "no,yes"' in refusal(table).message()
