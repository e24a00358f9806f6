# The only key made here. Lethe makes the pepper and the roots itself, since it destroys the roots.
resource "aws_kms_key" "signing" {
  description              = "Signs the checkpoints of ${var.deployment}'s log"
  customer_master_key_spec = "ECC_NIST_EDWARDS25519"
  key_usage                = "SIGN_VERIFY"
  policy = templatefile("${path.module}/policies/signing-key.json", {
    account     = "arn:${local.partition}:iam::${local.account}:root"
    signer_role = aws_iam_role.power["signer"].arn
  })
}

resource "aws_kms_alias" "signing" {
  name          = "alias/${var.deployment}-signing"
  target_key_id = aws_kms_key.signing.key_id
}
