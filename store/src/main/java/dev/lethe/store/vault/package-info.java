/** Where the keyring's roots live and die: a folder, AWS KMS or a PKCS#11 token. */
package dev.lethe.store.vault;
