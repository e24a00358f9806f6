output "options" {
  description = "Lines for Flink's configuration, and for the lethe command's."
  value       = <<-EOT
    lethe.aws.destroyer-role: ${aws_iam_role.power["destroyer"].arn}
    lethe.aws.lock-retention: ${var.retention_days} d
    lethe.aws.region: ${data.aws_region.this.region}
    lethe.aws.signer-role: ${aws_iam_role.power["signer"].arn}
    lethe.keyring.export-location: s3://${aws_s3_bucket.locked.id}/keyring
    lethe.log.location: s3://${aws_s3_bucket.locked.id}/log
    lethe.log.signing-keys: kms:${aws_kms_alias.signing.name}
    lethe.vault.kms.deployment: ${var.deployment}
    lethe.vault.type: kms
    execution.checkpointing.dir: s3://${aws_s3_bucket.flink.id}/checkpoints
    execution.checkpointing.savepoint-dir: s3://${aws_s3_bucket.flink.id}/savepoints
    high-availability.storageDir: s3://${aws_s3_bucket.flink.id}/ha
  EOT
}

output "job_role" {
  description = "For the service account's annotation eks.amazonaws.com/role-arn."
  value       = aws_iam_role.job.arn
}

output "read_policy" {
  description = "Attach it to whoever reads memories or fetches certificates."
  value       = aws_iam_policy.read.arn
}
