/** A search of any files for what can still be learnt from them about one subject. */
package dev.lethe.store.audit;
