"""`remember`."""

import anyio.to_thread

from tools.core.caller import Reply
from tools.definitions.files import own_file
from tools.handlers.metrics import defined_sources, over_graph, refuse_others_queries
from tools.runtime.call import Call
from tools.runtime.tool import tool
from tools.sources.base import SqlSource
from tools.sql.probe import Probe

_WORDS = {
    "en": {
        "term": "Remember this term for {source}: {name}",
        "metric": "Remember this metric for {source}: {name}",
        "query": "Remember this query for {source}: {name}",
        "text": "Meaning: {}",
        "replaces": "It replaces: {}",
        "file": "File: {}",
        "ask": "Every later question about {} will rely on it. Is it right, and did it come from you?",
    },
    "zh": {
        "term": "为 {source} 记住术语：{name}",
        "metric": "为 {source} 记住指标：{name}",
        "query": "为 {source} 记住查询：{name}",
        "text": "含义：{}",
        "replaces": "将替换：{}",
        "file": "文件：{}",
        "ask": "今后关于 {} 的问题都将以此为准。内容是否正确，并且出自您本人？",
    },
}


@tool(
    "Remember",
    "Save the user's own term, or with sql a metric or query, if they approve.",
    replays=False,
)
async def remember(call: Call, source: str, name: str, text: str, sql: str | None = None) -> Reply:
    from tools.definitions.checking import plan_metric
    from tools.definitions.graph import Graph
    from tools.definitions.lesson import Lesson
    from tools.delivery.approval import Request, ask
    from tools.report.wording import language_of

    database = call.source(source, SqlSource, browsing=True)  # type: ignore[type-abstract]
    known = await anyio.to_thread.run_sync(database.definitions)
    lesson, had_definitions = Lesson.of(known, name, text, sql or ""), defined_sources(call.config, [source])
    ours = [path for path in database.definition_files()[-1:] if path.suffix.lower() == ".toml"]
    path = ours[0] if ours else own_file(call.config.folder, source)
    await anyio.to_thread.run_sync(lesson.check_file, path)

    def plan(probe: Probe, graph: Graph) -> None:
        added = lesson.added_to(known)
        graph = Graph(added, graph.catalog, graph.dialect, probe.context.timezone)
        plan_metric(probe, graph, added.metrics[lesson.name.lower()])

    refuse_others_queries(call, sql, database)
    if lesson.kind == "metric":
        await over_graph(call, database, plan)
    elif sql and lesson.kind == "query":
        await call.consult(database, lambda context: context.blocking(lambda: database.plan(sql, context)))
    words = _WORDS[language := language_of(f"{name} {text}")]
    facts = [
        words[lesson.kind].format(source=source, name=lesson.name),
        words["text"].format(text),
        sql and f"SQL: {sql}",
        lesson.replaces and words["replaces"].format(lesson.replaces),
        words["file"].format(path if call.caller.user is None else path.name),
    ]
    request = Request(
        tool=call.tool,
        arguments=call.arguments,
        config=call.config.path,
        language=language,
        facts=[" ".join(fact.split()) for fact in facts if fact],
        question=words["ask"].format(source),
        sources=[source],
    )
    reply: Reply = {"source": source, lesson.kind: lesson.name}
    if unapproved := await ask(call, request):
        return reply | unapproved
    await anyio.to_thread.run_sync(lesson.save, path, call.workspace.home / "locks")
    reply |= {"status": "saved"} | ({"path": str(path)} if call.caller.user is None else {})
    if lesson.kind == "metric" and not had_definitions:
        reply["notes"] = [
            "If query_metrics is not among your tools, it appears once the user restarts the host."
        ]
    return reply
