#include "ui/policy/policy_draft.h"

#include "ui/client/caller.h"

namespace paddock::ui {
namespace {

QJsonObject withValueAt(QJsonObject table, const QStringList& path, qsizetype depth, const QJsonValue& value)
{
    if (depth + 1 == path.size()) {
        table.insert(path[depth], value);
        return table;
    }
    const auto inner = withValueAt(table.value(path[depth]).toObject(), path, depth + 1, value);
    const bool isBlueprint = depth == 1 && path.first() == "blueprints";
    table.insert(path[depth],
                 inner.isEmpty() && !isBlueprint ? QJsonValue(QJsonValue::Undefined) : QJsonValue(inner));
    return table;
}

/// `theirs`, with what `mine` has changed in `base`.
QJsonValue mergedValues(const QJsonValue& base, const QJsonValue& mine, const QJsonValue& theirs)
{
    if (mine == base || theirs == base)
        return mine == base ? theirs : mine;
    if (theirs.isObject() && (mine.isObject() || mine.isUndefined())) {
        QJsonObject table;
        for (const auto& name : mine.toObject().keys() + theirs.toObject().keys())
            table.insert(name, mergedValues(base[name], mine[name], theirs[name]));
        return table.isEmpty() ? mine : QJsonValue(table);
    }
    if (!theirs.isArray() && !mine.isArray())
        return mine;
    const auto had = base.toArray();
    const auto have = mine.toArray();
    QJsonArray list;
    for (const QJsonValue element : theirs.toArray())
        if (have.contains(element) || !had.contains(element))
            list << element;
    for (const QJsonValue element : have)
        if (!had.contains(element) && !list.contains(element))
            list << element;
    return list;
}

} // namespace

PolicyDraft::PolicyDraft(Api& api, QString folder, QObject* parent)
    : QObject(parent), m_api(api), m_caller(new Caller(this)), m_folder(std::move(folder))
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(250);
    connect(&m_pause, &QTimer::timeout, this, [this] { check(); });
    connect(&api, &Api::connected, this, [this] { m_hasValues&& isChanged() ? check() : refresh(); });
}

void PolicyDraft::withContext(QObject* owner, std::function<void(const QJsonObject&)> use)
{
    m_caller->withContext(m_folder, owner, std::move(use));
}

void PolicyDraft::call(const QString& method, QJsonObject params, QObject* owner, const Api::Callback& done)
{
    params["layer"] = m_layer;
    if (method != "policy.read" && !params.contains("text")) {
        params["text"] = m_text;
        if (m_valuesLead)
            params["values"] = m_values;
    }
    withContext(owner, [=, this](const QJsonObject& context) {
        auto complete = params;
        complete["context"] = context;
        m_api.call(method, complete, owner, done);
    });
}

void PolicyDraft::read(const std::function<void(const QJsonObject&)>& use)
{
    call("policy.read", {}, this, [this, use, layer = m_layer](const Api::Reply& reply) {
        if (layer != m_layer)
            return;
        if (reply)
            use(reply->toObject());
        else
            emit failed(reply.error());
    });
}

void PolicyDraft::open(const QString& layer)
{
    m_layer = layer;
    m_file = m_checked = m_values = {};
    m_hasValues = m_valuesLead = m_checking = false;
    m_pause.stop();
    ++m_revision;
    emit replaced();
    emit changed();
    read([this](const QJsonObject& file) { adopt(file); });
}

void PolicyDraft::adopt(const QJsonObject& file)
{
    m_file = file;
    m_text = file["text"].toString();
    m_valuesLead = false;
    check();
}

void PolicyDraft::refresh()
{
    if (m_layer.isEmpty() || m_saving)
        return;
    read([this](const QJsonObject& file) {
        if (m_saving)
            return;
        if (!m_file.isEmpty() && file["digest"] == m_file.value("digest")) {
            m_file = file;
            emit changed();
        } else if (!isChanged()) {
            adopt(file);
        }
    });
}

void PolicyDraft::merge()
{
    read([this](const QJsonObject& file) {
        call("policy.check", {{"text", file["text"]}}, this, [this, file](const Api::Reply& reply) {
            if (!reply)
                return emit failed(reply.error());
            const QJsonValue theirs = (*reply)["values"];
            if (!theirs.isObject() || !m_hasValues)
                return emit failed({Error::Code::Invalid, tr("One of the two versions is not valid TOML. "
                                                             "Copy what you need from the text, and revert")
                                                              .toStdString()});
            m_values = mergedValues(m_onDisk, m_values, theirs).toObject();
            m_onDisk = theirs.toObject();
            m_file = file;
            m_text = file["text"].toString();
            m_valuesLead = true;
            emit replaced();
            checkSoon();
        });
    });
}

bool PolicyDraft::isChanged() const
{
    return m_checking || (!m_checked.isEmpty() && m_checked["text"] != m_file["text"]);
}

QJsonValue PolicyDraft::value(const QStringList& path) const
{
    QJsonValue found = m_values;
    for (const auto& name : path)
        found = found.toObject().value(name);
    return found;
}

void PolicyDraft::setValue(const QStringList& path, const QJsonValue& value)
{
    m_values = withValueAt(m_values, path, 0, value);
    m_valuesLead = true;
    checkSoon();
}

void PolicyDraft::setText(const QString& text)
{
    m_text = text;
    m_valuesLead = false;
    checkSoon();
}

void PolicyDraft::checkSoon()
{
    ++m_revision;
    m_checking = true;
    m_pause.start();
    emit changed();
}

void PolicyDraft::check(const std::function<void()>& then)
{
    m_pause.stop();
    call("policy.check", {}, this, [this, then, revision = ++m_revision](const Api::Reply& reply) {
        if (revision != m_revision)
            return;
        if (!reply)
            return emit failed(reply.error());
        m_checking = false;
        m_checked = reply->toObject();
        const QJsonValue values = m_checked.value("values");
        if (m_checked.value("text") == m_file.value("text"))
            m_onDisk = values.toObject();
        if (!m_valuesLead) {
            m_hasValues = values.isObject();
            m_values = values.toObject();
            emit replaced();
        }
        emit changed();
        if (then)
            then();
    });
}

void PolicyDraft::save()
{
    if (m_saving || !isChanged())
        return;
    check([this] {
        if (m_checked.value("problem").isObject())
            return;
        m_saving = true;
        call("policy.save", {{"text", m_checked.value("text")}, {"digest", m_file.value("digest")}}, this,
             [this, written = m_checked, layer = m_layer](const Api::Reply& reply) {
                 m_saving = false;
                 if (!reply)
                     return emit failed(reply.error());
                 if (layer != m_layer)
                     return;
                 m_file["text"] = written["text"];
                 m_file["digest"] = (*reply)["digest"];
                 m_file["trusted"] = (*reply)["trusted"];
                 m_onDisk = written["values"].toObject();
                 m_checked["changes"] = QJsonArray();
                 emit saved(written["changes"].toArray());
                 emit changed();
             });
    });
}

} // namespace paddock::ui
