"""Which stored models nothing needs any more."""

from collections.abc import Iterator

from lithodask.config.schema import Config
from lithodask.project.fields import Fields
from lithodask.store.layout import Store
from lithodask.store.model_archive import ModelArchive
from lithodask.store.models import StoredModel


def _named_by_config(config: Config, store: Store) -> Iterator[tuple[str, str | None]]:
    """Also for a field that has no wells at the moment."""
    for name in config.fields:
        settings = config.settings_for(name)
        if settings.model_file:
            copy = ModelArchive(settings.model_file, config.storage_options).copy_in(store.folder)
            yield copy.field, copy.model_id
        else:
            yield settings.lender or name, settings.model_id


def old_models(config: Config, store: Store) -> list[StoredModel]:
    """Those that do not answer, would not if a pin were lifted, and gave no stored prediction.

    A model whose card cannot be read is never among them.
    """
    fields = Fields(config, store)
    records = (entry.record for entry in store.predictions.scan().entries.values())
    needed = {*_named_by_config(config, store), *((r.model_field, r.model_id) for r in records)}
    needed.update((name, field.wanted_id) for name, field in fields.by_name.items())
    old = []
    for owner in sorted(fields.models.owners()):
        cards = fields.models.cards(owner)
        if cards and "trained_in" not in cards[0]:  # a model file's copy can be made again
            kept = [cards[0]["model_id"], *fields.models.history(owner).live[-1:]]
            if live := fields.last_live(owner):  # an earlier one, if that one is damaged
                kept.append(live.model_id)
            needed.update((owner, model_id) for model_id in kept)
        ids = (card["model_id"] for card in cards if (owner, card["model_id"]) not in needed)
        old += [StoredModel(store.folder, owner, model_id) for model_id in ids]
    return old
