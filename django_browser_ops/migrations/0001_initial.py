import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import django_browser_ops.storage


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Actor",
            fields=[
                ("actor_id", models.CharField(max_length=255, primary_key=True, serialize=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Presence",
            fields=[
                ("name", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("concurrency", models.PositiveIntegerField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="LearnedSelectors",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor_id", models.CharField(max_length=255, verbose_name="actor")),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of origin, schema and instruction.", max_length=64
                    ),
                ),
                ("origin", models.TextField()),
                ("rules_json", models.TextField()),
                (
                    "learned_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
            options={
                "verbose_name_plural": "learned selectors",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("actor_id", "key"), name="browser_ops_learned_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Operation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("actor_id", models.CharField(max_length=255, verbose_name="actor")),
                ("run_id", models.CharField(max_length=255, verbose_name="run")),
                ("idempotency_key", models.CharField(max_length=255, null=True)),
                ("kind", models.CharField(max_length=16)),
                ("url", models.TextField(verbose_name="URL")),
                ("request_json", models.TextField()),
                ("request_digest", models.CharField(max_length=64)),
                ("max_concurrent", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reserved", "Reserved"),
                            ("starting", "Starting"),
                            ("active", "Active"),
                            ("closing", "Closing"),
                            ("unknown", "Unknown"),
                            ("cleanup_pending", "Cleanup Pending"),
                            ("closed", "Closed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="reserved",
                        max_length=16,
                    ),
                ),
                ("fence", models.PositiveIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=255)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("backend", models.TextField(blank=True)),
                ("session_id", models.TextField(blank=True)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("steps_dispatched", models.PositiveIntegerField(default=0)),
                ("steps_done", models.PositiveIntegerField(default=0)),
                ("reconcile_due_at", models.DateTimeField(null=True)),
                ("reconcile_attempts", models.PositiveIntegerField(default=0)),
                ("result_json", models.TextField(blank=True)),
                ("outcome", models.CharField(blank=True, max_length=16)),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("refused_hosts", models.JSONField(default=list)),
                ("model_calls", models.PositiveIntegerField(default=0)),
                ("tokens", models.PositiveIntegerField(default=0)),
                ("signal_due_at", models.DateTimeField(null=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("started_at", models.DateTimeField(null=True, verbose_name="started")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                (
                    "seconds",
                    models.FloatField(help_text="From the lease to the result.", null=True),
                ),
                (
                    "rerun_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reruns",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "permissions": [
                    ("cancel_operation", "Can cancel operation"),
                    ("reconcile_operation", "Can reconcile operation"),
                    ("rerun_operation", "Can run operation again"),
                    (
                        "confirm_closed_operation",
                        "Can confirm that an operation's session is closed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reserved", "Reserved"),
                            ("starting", "Starting"),
                            ("active", "Active"),
                            ("closing", "Closing"),
                            ("unknown", "Unknown"),
                            ("cleanup_pending", "Cleanup Pending"),
                            ("closed", "Closed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                    ),
                ),
                ("fence", models.PositiveIntegerField()),
                ("cause", models.TextField()),
                (
                    "operation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                (
                    "file",
                    models.FileField(
                        storage=django_browser_ops.storage.artifact_storage, upload_to=""
                    ),
                ),
                ("content_type", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField()),
                (
                    "operation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("actor_id", models.CharField(max_length=255, verbose_name="actor")),
                ("run_id", models.CharField(max_length=255, verbose_name="run")),
                ("url", models.TextField(verbose_name="URL")),
                ("request_digest", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("revoked", "Revoked"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("decided_by", models.CharField(blank=True, max_length=255)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="proposed"
                    ),
                ),
                ("expires_at", models.DateTimeField(verbose_name="expires")),
                (
                    "operation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="approval",
                        to="django_browser_ops.operation",
                    ),
                ),
                (
                    "preview",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposal",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "permissions": [("review_approval", "Can approve, reject and revoke")],
                "default_permissions": ("view", "delete"),
            },
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                fields=["state", "actor_id", "created_at", "max_concurrent"],
                name="browser_ops_backlog",
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["signal_due_at"], name="browser_ops_signal_due"),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                fields=["finished_at", "outcome", "seconds"], name="browser_ops_finished"
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["created_at"], name="browser_ops_created"),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["state", "created_at"], name="browser_ops_by_state"),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["outcome", "created_at"], name="browser_ops_by_outcome"),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(fields=["kind", "created_at"], name="browser_ops_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="operation",
            constraint=models.UniqueConstraint(
                fields=("idempotency_key", "actor_id"), name="browser_ops_one_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.UniqueConstraint(
                fields=("operation", "kind"), name="browser_ops_one_per_kind"
            ),
        ),
    ]
