/** The two phases of a commit, the fence and offsets that guard it, and the sweeping after it. */
package dev.lethe.store.commit;
