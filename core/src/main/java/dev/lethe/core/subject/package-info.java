/** People as Lethe knows them: pseudonyms, their keys, and the rules of their lifecycle. */
package dev.lethe.core.subject;
