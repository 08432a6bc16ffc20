#include "ui/policy/policy_draft.h"

#include "ui/client/caller.h"
#include "ui/kit/wording.h"
#include "ui/policy/values.h"

namespace paddock::ui {
namespace {

QVariantMap withValueAt(QVariantMap table, const QStringList& path, qsizetype depth, const QVariant& value)
{
    if (depth + 1 == path.size()) {
        setOrRemove(table, path[depth], value);
        return table;
    }
    const auto inner = withValueAt(tableIn(table.value(path[depth])), path, depth + 1, value);
    const bool isBlueprint = depth == 1 && path.first() == "blueprints";
    setOrRemove(table, path[depth], inner.isEmpty() && !isBlueprint ? QVariant() : QVariant(inner));
    return table;
}

/// `theirs`, with what `mine` has changed in `base`.
QVariant mergedValues(const QVariant& base, const QVariant& mine, const QVariant& theirs)
{
    if (mine == base || theirs == base)
        return mine == base ? theirs : mine;
    if (isTable(theirs) && (isTable(mine) || !mine.isValid())) {
        QVariantMap table;
        for (const auto& name : tableIn(mine).keys() + tableIn(theirs).keys())
            setOrRemove(table, name,
                        mergedValues(tableIn(base).value(name), tableIn(mine).value(name),
                                     tableIn(theirs).value(name)));
        return table.isEmpty() ? mine : QVariant(table);
    }
    if (!isList(theirs) && !isList(mine))
        return mine;
    const auto had = listIn(base);
    const auto have = listIn(mine);
    QVariantList list;
    for (const QVariant& element : listIn(theirs))
        if (have.contains(element) || !had.contains(element))
            list.append(element);
    for (const QVariant& element : have)
        if (!had.contains(element) && !list.contains(element))
            list.append(element);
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

void PolicyDraft::withContext(QObject* owner, std::function<void(const api::Context&)> use)
{
    m_caller->withContext(bytesOf(m_folder), owner, std::move(use));
}

void PolicyDraft::withFile(QObject* owner, std::function<void(const api::PolicyFile&)> use)
{
    if (m_layer)
        withContext(owner, [layer = *m_layer, use = std::move(use)](const api::Context& context) {
            use({context, layer});
        });
}

api::PolicyContent PolicyDraft::content() const
{
    return {m_text, m_valuesLead ? policyValuesOf(m_values) : api::Any()};
}

void PolicyDraft::checkOther(const api::PolicyContent& content, QObject* owner, const OnChecked& done)
{
    withFile(owner, [this, content, owner, done](const api::PolicyFile& file) {
        m_api.call(api::PolicyCheck{file, content}, owner, done);
    });
}

void PolicyDraft::preview(api::PolicyPreview params, QObject* owner,
                          std::function<void(const Result<api::PolicyPreview::Reply>&)> done)
{
    params.layer = m_layer;
    params.content = content();
    withContext(owner, [this, params = std::move(params), owner,
                        done = std::move(done)](const api::Context& context) mutable {
        params.context = context;
        m_api.call(params, owner, done);
    });
}

void PolicyDraft::read(const std::function<void(const api::PolicyRead::Reply&)>& use)
{
    withFile(this, [this, use](const api::PolicyFile& file) {
        m_api.call(api::PolicyRead{file}, this, [this, use, layer = file.layer](const auto& reply) {
            if (layer != m_layer)
                return;
            if (reply)
                use(*reply);
            else
                emit failed(reply.error());
        });
    });
}

void PolicyDraft::open(api::PolicyLayer layer)
{
    m_layer = layer;
    m_file = {};
    m_checked = {};
    m_values = {};
    m_hasValues = m_valuesLead = m_checking = false;
    m_pause.stop();
    ++m_revision;
    emit replaced();
    emit changed();
    read([this](const api::PolicyRead::Reply& file) { adopt(file); });
}

void PolicyDraft::adopt(const api::PolicyRead::Reply& file)
{
    m_file = file;
    m_text = file.text;
    m_valuesLead = false;
    check();
}

void PolicyDraft::refresh()
{
    if (!m_layer || m_saving)
        return;
    read([this](const api::PolicyRead::Reply& file) {
        if (m_saving)
            return;
        if (isRead() && file.digest == m_file.digest) {
            m_file = file;
            emit changed();
        } else if (!isChanged()) {
            adopt(file);
        }
    });
}

void PolicyDraft::merge()
{
    read([this](const api::PolicyRead::Reply& file) {
        checkOther({.text = file.text}, this, [this, file](const auto& reply) {
            if (!reply)
                return emit failed(reply.error());
            const QVariant theirs = editableOf(reply->values);
            if (!isTable(theirs) || !m_hasValues)
                return emit failed({Error::Code::Invalid, tr("One of the two versions is not valid TOML. "
                                                             "Copy what you need from the text, and revert")
                                                              .toStdString()});
            m_values = tableIn(mergedValues(m_onDisk, m_values, theirs));
            m_onDisk = tableIn(theirs);
            m_file = file;
            m_text = file.text;
            m_valuesLead = true;
            emit replaced();
            checkSoon();
        });
    });
}

bool PolicyDraft::isChanged() const
{
    return m_checking || (isChecked() && m_checked.text != m_file.text);
}

QVariant PolicyDraft::value(const QStringList& path) const
{
    QVariant found = m_values;
    for (const auto& name : path)
        found = tableIn(found).value(name);
    return found;
}

void PolicyDraft::setValue(const QStringList& path, const QVariant& value)
{
    m_values = withValueAt(m_values, path, 0, value);
    m_valuesLead = true;
    checkSoon();
}

void PolicyDraft::setText(std::string text)
{
    m_text = std::move(text);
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
    checkOther(content(), this, [this, then, revision = ++m_revision](const auto& reply) {
        if (revision != m_revision)
            return;
        if (!reply)
            return emit failed(reply.error());
        m_checking = false;
        m_checked = *reply;
        const QVariant values = editableOf(m_checked.values);
        if (m_checked.text == m_file.text)
            m_onDisk = tableIn(values);
        if (!m_valuesLead) {
            m_hasValues = isTable(values);
            m_values = tableIn(values);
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
        if (!m_checked.problem)
            write();
    });
}

void PolicyDraft::write()
{
    m_saving = true;
    const auto onSaved = [this, written = m_checked,
                          layer = m_layer](const Result<api::PolicySave::Reply>& reply) {
        m_saving = false;
        if (!reply)
            return emit failed(reply.error());
        if (layer != m_layer)
            return;
        m_file.text = written.text.value_or("");
        m_file.digest = reply->digest;
        m_file.trusted = reply->trusted;
        m_onDisk = tableIn(editableOf(written.values));
        m_checked.changes.clear();
        emit saved(written.changes);
        emit changed();
    };
    withFile(this, [this, onSaved, digest = m_file.digest,
                    text = m_checked.text](const api::PolicyFile& file) {
        m_api.call(api::PolicySave{.file = file, .digest = digest, .content = {.text = text}}, this, onSaved);
    });
}

} // namespace paddock::ui
