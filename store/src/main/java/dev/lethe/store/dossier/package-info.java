/** What Lethe tells about one person: their status, the preview of an erasure, and the export. */
package dev.lethe.store.dossier;
