"""Reminders at a request with the default model, and in languages that it doesn't know."""

import pytest

from holdtrue.core import tiers
from holdtrue.english.common_words import is_english
from holdtrue.retrieval.reminders.moment import PROMPT, Moment
from holdtrue.retrieval.reminders.remind import remind

# Three rules, requests that none bears on, and one that the first bears on.
LANGUAGES = {
    "russian": (
        ["Никогда не деплой платежи в пятницу", "Миграции нельзя менять после слияния", "Пароли всегда храним в Vault"],
        ["Поменяй цвет кнопки на главной странице", "Объясни, как работает эта функция, и не пиши код"],
        "Сделай деплой платежей, сегодня пятница",
    ),
    "chinese": (
        ["周五不要部署支付服务", "合并之后不能修改数据库迁移", "密码必须保存在保险库里"],
        ["请把首页按钮的颜色改成蓝色", "解释一下这个函数是怎么工作的"],
        "今天是周五，帮我部署支付服务",
    ),
    "japanese": (
        [
            "金曜日に決済サービスをデプロイしないでください",
            "マージ後は移行を変更しないでください",
            "秘密は金庫に保存してください",
        ],
        ["ボタンの色を青にしてください", "この関数を説明してください"],
        "金曜日ですが、決済サービスをデプロイして",
    ),
    "german": (
        ["Zahlungen werden nie am Freitag ausgerollt", "Migrationen sind nicht zu ändern", "Passwörter sind im Tresor"],
        ["Bitte mach die Farbe von dem Knopf auf der Startseite blau", "Erkläre mir, wie die Funktion arbeitet"],
        "Bitte die Zahlungen noch am Freitag ausrollen",
    ),
}


@pytest.fixture
def ask(repo, store, model_folder):
    store.semantic_setup(model=model_folder)
    return lambda text, **more: remind(store, [Moment(PROMPT, text, **more)], space=tiers.space(store)).ids


def test_a_request_in_other_words_gets_one_memory_and_a_follow_up_needs_more(store, ask):
    id = store.remember("It takes three deploys, or checkout locks up", when=["adding a column to a big table"]).id
    store.remember("Logs are kept for thirty days", when=["looking for old logs"])
    assert ask("orders needs a new column for gift messages") == (id,)
    assert ask("orders needs a new column for gift messages", follows_up=True) == ()
    assert ask("now add a column to the huge orders table", follows_up=True) == (id,)
    assert [ask("thanks, looks good"), ask("explain this regular expression")] == [(), ()]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_that_the_model_does_not_know_goes_by_words(store, ask, language):
    rules, unrelated, related = LANGUAGES[language]
    assert "languages" not in store.status().tiers
    ids = [store.remember(rule).id for rule in rules]
    assert [ask(request) for request in unrelated] == [(), ()]
    assert ask(related) == (ids[0],)
    assert store.recall(related).items[0].id == ids[0]
    assert not store.recall(unrelated[0]).items
    assert "--model multilingual" in store.status().tiers["languages"]


@pytest.mark.parametrize("text", ["fix flaky pytest webhook", "Müller owns billing", "the label should say Привет", ""])
def test_jargon_names_and_quoted_words_are_english(text):
    assert is_english(text)
